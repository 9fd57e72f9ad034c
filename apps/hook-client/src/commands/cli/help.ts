import { columns } from '../../system/columns.ts'
import type { Command } from './command.ts'
import { commands } from './commands.ts'
import { words } from './words.ts'

export async function overview(): Promise<string> {
  const rows = await Promise.all(
    Object.entries(commands).map(async ([name, load]) => [name, (await load()).command.summary] as const),
  )
  return [`nodbell: ${words.tagline}`, `${words.commands}:\n${columns(rows)}`, words.more].join('\n\n')
}

export function helpFor(name: string, { operands, summary, details, options }: Command): string {
  const rows = Object.entries(options).map(
    ([long, { short, value, help }]) =>
      [`${short ? `-${short}, ` : ''}--${long}${value ? ` ${value}` : ''}`, help] as const,
  )
  const usage = ['nodbell', name, rows.length > 0 && '[OPTIONS]', operands].filter(Boolean).join(' ')
  return [`${words.usage}: ${usage}`, summary, details, rows.length > 0 && `${words.options}:\n${columns(rows)}`]
    .filter(Boolean)
    .join('\n\n')
}
