import { basename } from 'node:path'
import { isatty } from 'node:tty'
import { limits } from '#protocol'
import type { Attachment } from '../../link/files/spool.ts'
import { requireUser } from '../../link/scripts.ts'
import { readInput } from '../../system/input.ts'
import { Problem, UsageProblem } from '../../system/problem.ts'
import { readAt, withRegularFile } from '../../system/regular-file.ts'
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
    file: { type: 'string', short: 'f', multiple: true, value: 'PATH', help: words.send.file },
    markdown: { type: 'boolean', help: words.send.markdown },
    md: { type: 'boolean', help: words.send.sameAs('--markdown') },
  },
  async run({ title, message, priority: level, tags = [], tag = [], click, file: paths = [], markdown, md }, operands) {
    const priority = level ? parsePriority(level) : undefined
    if (level && !priority) throw new UsageProblem(words.send.badPriority(level))
    if (click && !URL.canParse(click)) throw new UsageProblem(words.send.badClick(click))
    if (message !== undefined && operands.length > 0) throw new UsageProblem(words.send.twoMessages)
    if (paths.length > limits.filesPerMessage) throw new UsageProblem(words.send.tooManyFiles(limits.filesPerMessage))

    const files = await Promise.all(paths.map(readAttachment))
    const names = files.length > 0 && operands.length === 0 ? files.map(({ name }) => name).join(', ') : undefined
    const text = message ?? names ?? (await textOf(operands))
    if (!text.trim() && !title?.trim() && files.length === 0) throw new UsageProblem(words.send.empty)
    const labels = [...tags, ...tag].flatMap(commaSeparated)
    await requireUser()
    const content = {
      title: title || undefined,
      text,
      priority,
      tags: labels.length > 0 ? labels : undefined,
      click: click || undefined,
      markdown: markdown ?? md,
    }
    await deliver(await sourceOf('send'), content, files)
    return 0
  },
})

async function readAttachment(path: string): Promise<Attachment> {
  const bytes = await withRegularFile(path, (file, size) => {
    if (size > limits.fileBytes) throw new Problem(words.send.fileTooLarge(path))
    return readAt(file, Buffer.allocUnsafeSlow(size), 0)
  })
  if (!bytes) throw new Problem(words.send.noFile(path))
  return { name: basename(path), bytes }
}

async function textOf(operands: string[]): Promise<string> {
  const typed = operands.join(' ')
  const isPiped = typed === '-' || (operands.length === 0 && !isatty(0))
  return isPiped ? (await readInput(limits.bodyBytes)).replaceAll('\r\n', '\n').trimEnd() : typed
}
