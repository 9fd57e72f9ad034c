// Pure functions that decide whether a due push is sent, and what the push service's response means.

import type { Delivery, EventState, Preferences, Urgency } from '#protocol'
import { backoffMs, limits, MINUTE, SECOND } from '#protocol'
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
  /** Until then someone is using one of the account's apps. */
  inUseUntil: number | null
}

/** What to record. With a `dueAt`, the delivery is looked at again then. */
export interface Result {
  outcome: Delivery['outcome']
  dueAt?: number
  reason?: string
  cause?: Delivery['cause']
}

const LONGEST_PAUSE_MS = 5 * MINUTE

/**
 * Returns why a push must not be sent now, if there is a reason. Test pushes and those about the account ignore the
 * device's preferences.
 */
export function reasonToHold(claim: Claim, now: number): Result | undefined {
  const { delivery, subscription } = claim
  // Less than a second would make a TTL of zero, which Apple refuses.
  if (delivery.expiresAt - now < SECOND) return { outcome: delivery.outcome === 'muted' ? 'muted' : 'expired' }
  const held = delivery.event ? reasonToHoldEvent(claim, now) : undefined
  return held ?? (subscription ? undefined : { outcome: 'unsubscribed' })
}

function reasonToHoldEvent({ delivery, preferences, event, inUseUntil }: Claim, now: number): Result | undefined {
  const waits = event?.state === 'waiting' || event?.state === 'handed_back'
  const isReminder = delivery.kind === 'reminder'
  if (!event || (isReminder && !(waits && preferences.reminderMinutes))) return { outcome: 'dropped' }
  const ringAt = delivery.createdAt + (isReminder ? (preferences.reminderMinutes ?? 0) * MINUTE : 0)
  if (isReminder && ringAt > now) return { outcome: 'pending', dueAt: ringAt }

  const silence = silenceFor(preferences, event, now)
  if (silence) {
    // An event that still needs the user rings when the silence ends, by time or by a change of preferences.
    const dueAt = waits && event.urgency === 'high' ? Math.min(silence.until, delivery.expiresAt) : undefined
    return { outcome: 'muted', cause: silence.cause, dueAt }
  }
  const heldUntil = Math.min(inUseUntil ?? 0, ringAt + limits.holdMs, delivery.expiresAt - 2 * SECOND)
  return heldUntil > now ? { outcome: 'pending', cause: 'in_use', dueAt: heldUntil } : undefined
}

function silenceFor(
  preferences: Preferences,
  { machine, thread }: { machine: string; thread: string },
  now: number,
): { cause: Delivery['cause']; until: number } | undefined {
  if (preferences.mutedMachines.includes(machine)) return { cause: 'machine_muted', until: Infinity }
  if (preferences.mutedThreads.includes(thread)) return { cause: 'conversation_muted', until: Infinity }
  const until = quietUntil(preferences, now)
  return until ? { cause: until === preferences.snoozeUntil ? 'snooze' : 'quiet_hours', until } : undefined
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

  const backoff = backoffMs(delivery.attempts, SECOND, LONGEST_PAUSE_MS)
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
