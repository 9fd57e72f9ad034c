import type { SubjectOf, Urgency } from '#protocol'
import { draftNotice, type Source } from '../../link/draft.ts'
import type { Attachment } from '../../link/files/spool.ts'
import { scriptSource, sendNotice, sendWithFiles } from '../../link/scripts.ts'
import { describe } from '../../system/problem.ts'
import { ifThere } from '../../system/processes.ts'
import { warn } from '../../system/terminal.ts'
import { words } from './words.ts'

export type Message = Omit<SubjectOf<'message'>, 'kind'>

export const DEFAULT_PRIORITY = 3

const PRIORITY_WORDS = new Map(Object.entries({ min: 1, low: 2, default: 3, high: 4, max: 5, urgent: 5 }))

/** ntfy's 1 to 5, or one of its words for them. Undefined for anything else. */
export function parsePriority(typed: string): number | undefined {
  const text = typed.normalize('NFKC').trim().toLowerCase()
  return /^[1-5]$/.test(text) ? Number(text) : PRIORITY_WORDS.get(text)
}

export const commaSeparated = (text: string): string[] => text.split(',').flatMap((part) => part.trim() || [])

/** What one command sends from one directory is a conversation. */
export function sourceOf(command: string): Promise<Source> {
  // A script may have deleted the directory that it stands in.
  const root = ifThere(() => process.cwd())
  return scriptSource(root ? `${command} ${root}` : command, root)
}

/** Says so if it was only queued. Throws unless it was accepted, queued or, with no pairing, shown on the desktop. */
export async function deliver(source: Source, message: Message, files: Attachment[] = []): Promise<void> {
  const draft = draftNotice(source, urgencyOf(message), { subject: { kind: 'message', ...message } })
  const queued = await (files.length > 0 ? sendWithFiles(draft, files) : sendNotice(draft))
  if (queued) warn(words.queued(describe(queued)))
}

function urgencyOf({ priority = DEFAULT_PRIORITY }: Message): Urgency {
  return priority < DEFAULT_PRIORITY ? 'none' : priority > DEFAULT_PRIORITY ? 'high' : 'normal'
}
