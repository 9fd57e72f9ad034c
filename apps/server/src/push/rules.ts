// Whether a due push goes out, and what the push service's answer means. Functions of their arguments.

import type { Delivery, EventState, Preferences, Urgency } from '#protocol'
import { MINUTE, SECOND } from '#protocol'
import type { Subscription } from '../database/schema.ts'
import type { DeliveryRow } from './deliveries.ts'
import { quietUntil } from './quiet.ts'
import type { PushResponse } from './sender.ts'

/** A delivery that this replica has claimed, with all that is needed to send it. */
export interface Claim {
  delivery: DeliveryRow
  subscription: Subscription | null
  preferences: Preferences
  event: {
    id: string
    machine: string
    thread: string
    request: boolean
    urgency: Urgency
    state: EventState
    key: string
    preview: string
  } | null
  entry: string | null
}

/** What to record. With a `dueAt`, the delivery is looked at again then. */
export interface Result {
  outcome: Delivery['outcome']
  dueAt?: number
  reason?: string
}

const LONGEST_PAUSE_MS = 5 * MINUTE

/** Why a push is not to be sent now, if there is a reason. Tests and news of the roster ring through any preference. */
export function withhold({ delivery, subscription, preferences, event }: Claim, now: number): Result | undefined {
  // Less than a second would make a TTL of zero, which Apple refuses.
  if (delivery.expiresAt - now < SECOND) return { outcome: delivery.outcome === 'muted' ? 'muted' : 'expired' }
  if (delivery.event) {
    const waits = event?.state === 'waiting' || event?.state === 'handed_back'
    if (!event || (delivery.kind === 'reminder' && !(waits && preferences.reminderMinutes)))
      return { outcome: 'dropped' }
    const remindAt = delivery.createdAt + (preferences.reminderMinutes ?? 0) * MINUTE
    if (delivery.kind === 'reminder' && remindAt > now) return { outcome: 'pending', dueAt: remindAt }
    const { mutedMachines, mutedThreads } = preferences
    if (mutedMachines.includes(event.machine) || mutedThreads.includes(event.thread)) return { outcome: 'muted' }
    const until = quietUntil(preferences, now)
    if (until && waits && event.urgency === 'high')
      return { outcome: 'muted', dueAt: Math.min(until, delivery.expiresAt) }
    if (until) return { outcome: 'muted' }
  }
  return subscription ? undefined : { outcome: 'unsubscribed' }
}

export function interpret(
  { status, reason: word, retryAfter }: PushResponse,
  delivery: DeliveryRow,
  now: number,
): Result {
  const reason = [status || undefined, word].filter(Boolean).join(' ')
  if (status >= 200 && status < 300) return { outcome: 'accepted', reason }
  if (status === 404 || status === 410) return { outcome: 'gone', reason }
  // Microsoft's service throttles with 406.
  if (![0, 406, 408, 429].includes(status) && status < 500) return { outcome: 'refused', reason }

  const backoff = Math.min(SECOND * 2 ** delivery.attempts, LONGEST_PAUSE_MS) * (0.75 + Math.random() / 4)
  const asked = /^\d+$/.test(retryAfter ?? '') ? Number(retryAfter) * SECOND : Date.parse(retryAfter ?? '') - now
  const dueAt = Math.round(now + Math.max(backoff, asked || 0))
  return dueAt < delivery.expiresAt ? { outcome: 'pending', reason, dueAt } : { outcome: 'expired', reason }
}

/** When to remind, given that this push was accepted now. Undefined for never. */
export function reminderAt({ delivery, event, preferences }: Claim, now: number): number | undefined {
  const { reminderMinutes } = preferences
  if (delivery.kind !== 'event' || delivery.deferred || event?.urgency !== 'high' || !reminderMinutes) return undefined
  return now + reminderMinutes * MINUTE
}
