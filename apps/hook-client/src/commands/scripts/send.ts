import { isatty } from 'node:tty'
import { limits } from '#protocol'
import { requireUser } from '../../link/scripts.ts'
import { readInput } from '../../system/input.ts'
import { UsageProblem } from '../../system/problem.ts'
import { defineCommand } from '../cli/command.ts'
import { commaSeparated, deliver, parsePriority, sourceOf } from './message.ts'
import { words } from './words.ts'

export const command = defineCommand({
  operands: '[MESSAGE...]',
  most: Infinity,
  summary: words.send.summary,
  details: words.send.details,
  options: {
    title: { type: 'string', short: 't', value: 'TEXT', help: words.send.title },
    message: { type: 'string', short: 'm', value: 'TEXT', help: words.send.message },
    priority: { type: 'string', short: 'p', value: 'LEVEL', help: words.send.priority },
    tags: { type: 'string', short: 'T', multiple: true, value: 'A,B', help: words.send.tags },
    tag: { type: 'string', multiple: true, value: 'A', help: words.send.sameAs('--tags') },
    click: { type: 'string', short: 'U', value: 'URL', help: words.send.click },
    markdown: { type: 'boolean', help: words.send.markdown },
    md: { type: 'boolean', help: words.send.sameAs('--markdown') },
  },
  async run({ title, message, priority: level, tags = [], tag = [], click, markdown, md }, operands) {
    const priority = level ? parsePriority(level) : undefined
    if (level && !priority) throw new UsageProblem(words.send.badPriority(level))
    if (click && !URL.canParse(click)) throw new UsageProblem(words.send.badClick(click))
    if (message !== undefined && operands.length > 0) throw new UsageProblem(words.send.twoMessages)

    const text = message ?? (await textOf(operands))
    if (!text.trim() && !title?.trim()) throw new UsageProblem(words.send.empty)
    const labels = [...tags, ...tag].flatMap(commaSeparated)
    await requireUser()
    await deliver(await sourceOf('send'), {
      title: title || undefined,
      text,
      priority,
      tags: labels.length > 0 ? labels : undefined,
      click: click || undefined,
      markdown: markdown ?? md,
    })
    return 0
  },
})

async function textOf(operands: string[]): Promise<string> {
  const typed = operands.join(' ')
  const isPiped = typed === '-' || (operands.length === 0 && !isatty(0))
  return isPiped ? (await readInput(limits.bodyBytes)).replaceAll('\r\n', '\n').trimEnd() : typed
}
