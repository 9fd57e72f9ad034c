import type { Decision } from '#protocol'
import { lookUp } from '../language/language.ts'
import type { Status, StoredEvent } from '../store/stored-event.ts'
import { t } from './words.ts'

/** How an answer is named in the past tense. */
export function verbOf(kind: string, decision: Decision): string {
  const { verbs } = t
  if (decision.kind === 'deny') return decision.stop ? verbs.stopped : kind === 'confirm' ? verbs.no : verbs.deny
  if (decision.kind !== 'allow') return decision.kind === 'reply' ? verbs.reply : verbs.answered
  if (decision.command !== undefined) return verbs.edited
  return decision.rules?.length ? verbs.always : kind === 'confirm' ? verbs.yes : verbs.allow
}

/** Where a request stands and why, in the same words on its card and on a notification whose button came too late. */
export function outcomeText(
  { preview, answer, receipt }: StoredEvent,
  status: Exclude<Status, 'waiting' | 'notice'>,
  nameOf: (member: string) => string,
): { title: string; detail: string } {
  const [title, usual] = t.statuses[status]
  if (answer && (status === 'sent' || status === 'delivered')) {
    return { title, detail: t.outcome.by(verbOf(preview.kind, answer.decision), nameOf(answer.device)) }
  }
  return { title, detail: (receipt?.state === status && lookUp(t.reasons, receipt.reason)) || usual }
}
