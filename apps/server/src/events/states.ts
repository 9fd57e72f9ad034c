import { type EventState, isOpen, NodbellError, type ReceiptState, type Sealed, type Urgency } from '#protocol'

/** What decides how an event may change. */
export interface EventStatus {
  request: boolean
  urgency: Urgency
  state: EventState
  expiresAt: number
  answer: Sealed | null
  receipt: Sealed | null
}

export function firstState({ request, urgency }: Pick<EventStatus, 'request' | 'urgency'>): EventState {
  return request || urgency === 'high' ? 'waiting' : 'noted'
}

/** Whether an answer is to be stored. False for a repeat of the stored one; throws for one that comes too late. */
export function takesAnswer(event: EventStatus, answer: Sealed, now: number): boolean {
  if (event.answer?.box === answer.box) return false
  if (event.answer && (event.state === 'answered' || event.state === 'delivered')) {
    throw new NodbellError('already_answered')
  }
  if (!event.request || event.state !== 'waiting' || event.expiresAt <= now) throw new NodbellError('request_closed')
  return true
}

/**
 * Whether a receipt should change the event's state. One that should not is ignored without an error, because machines
 * resend receipts.
 */
export function takesReceipt(event: EventStatus, state: ReceiptState, receipt: Sealed): boolean {
  if (!event.request && state !== 'withdrawn' && state !== 'expired') {
    throw new NodbellError('bad_request', { detail: 'state' })
  }
  // A late repeat of a refusal must not clear the answer that came after it.
  if (event.receipt?.box === receipt.box) return false
  if (state === 'waiting') return event.state === 'answered'
  // The relay closed it without knowing how it ended.
  if (event.state === 'withdrawn' && !event.receipt) return !isOpen(state)
  // The relay may already have set this state. The machine's receipt then adds the reason.
  if (state === event.state) return state === 'expired' && !event.receipt
  // The event expired at the relay, but the machine had already given the agent the answer.
  if (state === 'delivered' && event.state === 'expired') return Boolean(event.answer) || !event.receipt
  // A notice that was never open has not been closed either, and its push may still be held.
  return isOpen(event.state) || (state === 'withdrawn' && event.state === firstState(event))
}

/** Whether a device may close it. A request that can still be answered, and whose link is online, may not be. */
export function canDismiss({ request, state }: EventStatus, isLinkOnline: boolean): boolean {
  return state === 'handed_back' || (state === 'waiting' && !(request && isLinkOnline))
}
