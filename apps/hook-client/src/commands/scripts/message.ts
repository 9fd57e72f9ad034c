import type { Draft, SubjectOf, Urgency } from '#protocol'
import { draftEvent, type Source } from '../../events/draft.ts'
import { notify } from '../../events/notify.ts'
import type { Reach } from '../../events/reach.ts'
import { describe } from '../../system/problem.ts'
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
export function scriptSource(command: string): Source {
  try {
    return { conversation: `${command} ${process.cwd()}`, root: process.cwd() }
  } catch {
    // A script may have deleted the directory that it stands in.
    return { conversation: command }
  }
}

export function draftMessage(reach: Reach, source: Source, message: Message): Draft {
  return draftEvent(reach, source, 'notice', urgencyOf(message), { subject: { kind: 'message', ...message } })
}

/** Says so if it was only queued. Throws unless it was accepted, queued or, with no pairing, shown on the desktop. */
export async function deliver(reach: Reach, draft: Draft, patienceMs?: number): Promise<void> {
  const sent = await notify(reach, draft, { patienceMs })
  if (sent.status === 'queued') warn(words.queued(describe(sent.cause)))
}

function urgencyOf({ priority = DEFAULT_PRIORITY }: Message): Urgency {
  return priority < DEFAULT_PRIORITY ? 'none' : priority > DEFAULT_PRIORITY ? 'high' : 'normal'
}
