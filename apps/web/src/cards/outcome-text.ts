import { hasCode } from '#protocol'
import { lookUp } from '../language/language.ts'
import type { Status, StoredEvent } from '../store/stored-event.ts'
import { t } from './words.ts'

/** Whether the relay may have taken an answer although the call failed, as when only the response was lost. */
export const mayHaveArrived = (failure: unknown): boolean =>
  hasCode(failure, 'unreachable', 'unavailable', 'internal', 'not_a_relay')

/** Names an event's answer in the past tense, after the button that gave it. */
export function verbOf({ preview: { kind }, answer, receipt }: StoredEvent): string {
  const { verbs } = t
  const decision = answer?.decision
  if (decision?.kind === 'deny') {
    if (decision.stop && receipt?.state === 'delivered' && receipt.reason !== 'not_stopped') return verbs.stopped
    if (kind === 'plan' && decision.reason) return verbs.sentBack
    return kind === 'confirm' ? verbs.no : kind === 'questions' || kind === 'form' ? verbs.declined : verbs.deny
  }
  if (decision?.kind !== 'allow') return decision?.kind === 'reply' ? verbs.reply : verbs.answered
  if (kind === 'plan') return verbs.approved
  if (decision.command !== undefined) return verbs.edited
  return decision.rules?.length ? verbs.always : kind === 'confirm' ? verbs.yes : verbs.allow
}

/** Where a request stands and why, in the same words on its card and on a notification whose button came too late. */
export function outcomeText(
  event: StoredEvent,
  status: Exclude<Status, 'waiting' | 'notice'> | 'unconfirmed',
  nameOf: (member: string) => string,
): { title: string; detail: string } {
  const { answer, receipt } = event
  const [title, usual] = t.statuses[status]
  const reason = receipt?.state === status ? lookUp(t.reasons, receipt.reason) : undefined
  if (!answer || (status !== 'sent' && status !== 'delivered')) return { title, detail: reason ?? usual }
  return { title, detail: [t.outcome.by(verbOf(event), nameOf(answer.device)), reason].filter(Boolean).join(' · ') }
}
