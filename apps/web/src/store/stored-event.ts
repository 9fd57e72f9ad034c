import type { Receipt, Roster } from '#protocol'
import type { StoredEvent } from '../device/database.ts'

export type { StoredEvent }

export type Status =
  /** A request that can be answered. */
  | 'waiting'
  /** A notice that needs the user. */
  | 'attention'
  | 'handed_back'
  /** The relay has an answer, and the machine has not said that it got it. */
  | 'sent'
  | 'delivered'
  | 'withdrawn'
  | 'expired'
  /** Its machine has left the account. */
  | 'removed'
  /** It ended, and nothing that is signed says how. */
  | 'closed'
  | 'notice'

/** The signed time, so that the relay cannot pass an old event off as new, unless the machine's clock is ahead. */
export const timeOf = ({ preview, createdAt }: StoredEvent): number => Math.min(preview.at, createdAt)

/** The key includes the body's hash, so another event with the same id can never have its body shown for this one. */
export const bodyKey = ({ id, preview }: StoredEvent): string => `${id} ${preview.body}`

const firmness = { waiting: 0, handed_back: 1, withdrawn: 2, expired: 2, delivered: 3 }
const firmnessOf = (receipt?: Receipt): number => (receipt ? firmness[receipt.state] : 0)

/** The newer copy of an event, except that the relay cannot take back what a machine has signed. */
export function merge(stored: StoredEvent | undefined, fresh: StoredEvent): StoredEvent {
  if (!stored) return fresh
  if (stored.machine !== fresh.machine || stored.preview.body !== fresh.preview.body) return stored
  const receipt = firmnessOf(fresh.receipt) >= firmnessOf(stored.receipt) ? fresh.receipt : stored.receipt
  const keepsAnswer = receipt?.answer !== undefined && receipt.answer === stored.answer?.hash
  return { ...fresh, receipt, answer: keepsAnswer ? stored.answer : fresh.answer, seen: stored.seen }
}

export function statusOf({ state, preview, machine, answer, receipt }: StoredEvent, roster: Roster): Status {
  if (receipt?.state === 'delivered') return answer && answer.hash === receipt.answer ? 'delivered' : 'closed'
  if (receipt?.state === 'withdrawn' || receipt?.state === 'expired') return receipt.state
  const isRemoved = Object.hasOwn(roster.removed, machine)
  if (!preview.request) return state === 'waiting' && preview.urgency === 'high' && !isRemoved ? 'attention' : 'notice'
  if (state === 'expired') return 'expired'
  if (state === 'withdrawn' || state === 'noted') return 'closed'
  if (isRemoved) return 'removed'
  if (state === 'handed_back' || receipt?.state === 'handed_back') return 'handed_back'
  if (state === 'waiting') return 'waiting'
  return answer ? 'sent' : 'closed'
}

/** What the badge counts, and what Home puts on top. */
export function needsUser(event: StoredEvent, roster: Roster): boolean {
  return event.preview.urgency === 'high' && ['waiting', 'attention', 'handed_back'].includes(statusOf(event, roster))
}

export const isAnswerable = (event: StoredEvent, roster: Roster): boolean =>
  event.reachable && statusOf(event, roster) === 'waiting'

/** Whoever taps the notification of a turn's end wants to go on, and the controls for that are in the conversation. */
export function isEndOfTurn({ kind, context, urgency, request }: StoredEvent['preview']): boolean {
  return ['finished', 'failed', 'lost'].includes(kind) && !!context.agent && urgency !== 'none' && !request
}

/** Whether its notification has become pointless. */
export function isSettled(event: StoredEvent, roster: Roster): boolean {
  if (event.preview.urgency === 'high') return !needsUser(event, roster)
  return !!event.seen || !['waiting', 'notice', 'expired'].includes(statusOf(event, roster))
}
