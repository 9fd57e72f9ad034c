import * as v from 'valibot'
import { Urgency } from '../events/preview.ts'
import { ReceiptState } from '../events/receipt.ts'
import { count, Id, Line, Time } from '../fields.ts'
import { limits } from '../limits.ts'
import { Entry } from '../roster/changes.ts'
import { box, Sealed, SealedCopy, WrappedKey, WrappedKeys } from '../sealing/boxes.ts'

export const SealedPreview = box(limits.previewBytes)
export const SealedBody = box(limits.bodyBytes)

/**
 * A request starts as `waiting`, and so does a notice of high urgency. Any other notice is `noted` from the start,
 * as is one that was dismissed or superseded.
 */
export const EventState = v.picklist([
  'waiting',
  'answered',
  'handed_back',
  'delivered',
  'withdrawn',
  'expired',
  'noted',
])
export type EventState = v.InferOutput<typeof EventState>

export const openStates = ['waiting', 'answered', 'handed_back'] as const satisfies EventState[]

export function isOpen(state: EventState): boolean {
  return (openStates as readonly EventState[]).includes(state)
}

/** An event as one device receives it. Only the sealed parts are verified. The other fields are whatever the relay says. */
export const EventRecord = v.object({
  id: Id,
  state: EventState,
  /** False while a request waits and its link is not online. */
  reachable: v.boolean(),
  /** Changes whenever anything else in the record does. */
  tag: v.pipe(v.string(), v.maxLength(32)),
  /** By the relay's clock. History is in the order of this, and then of the id. */
  createdAt: Time,
  expiresAt: Time,
  key: WrappedKey,
  preview: SealedPreview,
  /** Absent when it is longer than `limits.inlineBodyBytes`. */
  body: v.optional(SealedBody),
  answer: v.optional(SealedCopy),
  receipt: v.optional(SealedCopy),
})
export type EventRecord = v.InferOutput<typeof EventRecord>

/** A conversation's newest status, as one device gets it. Without `status`, the conversation was deleted. */
export const StatusRecord = v.object({ machine: Id, conversation: Id, status: v.optional(SealedCopy) })
export type StatusRecord = v.InferOutput<typeof StatusRecord>

/** An instruction or a report, sealed to one member. */
export const Envelope = v.object({ key: WrappedKey, box: box(limits.envelopeBytes) })
export type Envelope = v.InferOutput<typeof Envelope>

const holdMs = count(limits.holdMs)

/** One item in a link's batch. Every kind is idempotent. */
export const BatchItem = v.variant('type', [
  v.object({
    type: v.literal('event'),
    id: Id,
    request: v.boolean(),
    urgency: Urgency,
    thread: Id,
    holdMs,
    expiresInMs: count(limits.requestMs),
    keys: WrappedKeys,
    preview: SealedPreview,
    body: SealedBody,
  }),
  v.object({ type: v.literal('receipt'), id: Id, state: ReceiptState, receipt: Sealed }),
  /** Puts off the pushes that have not gone out until `holdMs` from now, but never past `limits.holdMs` after the event. */
  v.object({ type: v.literal('hold'), id: Id, holdMs }),
  /** Opens a waiting request to devices that joined after it was sent. */
  v.object({ type: v.literal('keys'), id: Id, keys: WrappedKeys }),
  /** Replaces the status of the conversation with this id. */
  v.object({ type: v.literal('status'), id: Id, status: Sealed }),
  v.object({ type: v.literal('report'), id: Id, device: Id, channel: Id, envelope: Envelope }),
])
export type BatchItem = v.InferOutput<typeof BatchItem>

const minuteOfDay = count(24 * 60 - 1)

/** When one device rings. The relay applies these, because a push that arrives must show a notification. */
export const Preferences = v.object({
  /** For the generic text of a push. */
  language: v.picklist(['en', 'ja']),
  timeZone: v.pipe(v.string(), v.maxLength(64)),
  /** From `from` up to `to`, in minutes after midnight; past midnight if `to` is the smaller. */
  quietHours: v.nullable(v.object({ from: minuteOfDay, to: minuteOfDay })),
  snoozeUntil: v.nullable(Time),
  mutedMachines: v.pipe(v.array(Id), v.maxLength(limits.members)),
  mutedThreads: v.pipe(v.array(Id), v.maxLength(limits.mutedConversations)),
  /** Null for no reminder. */
  reminderMinutes: v.nullable(v.pipe(count(8 * 60), v.minValue(1))),
})
export type Preferences = v.InferOutput<typeof Preferences>

export const defaultPreferences: Preferences = {
  language: 'en',
  timeZone: 'UTC',
  quietHours: null,
  snoozeUntil: null,
  mutedMachines: [],
  mutedThreads: [],
  reminderMinutes: 10,
}

/** What became of one push to one device. */
export const Delivery = v.object({
  id: Id,
  device: Id,
  /**
   * `accepted` by the push service; `refused` by it for good; `gone` with its subscription; `unsubscribed` when the device
   * had none; `muted` by its preferences; `dropped` when the event closed first; `expired` while retrying.
   */
  outcome: v.picklist(['pending', 'accepted', 'refused', 'gone', 'unsubscribed', 'muted', 'dropped', 'expired']),
  /** The last answer of the push service, such as "403 BadJwtToken". */
  reason: v.optional(Line),
  /** Why the push is or was held back. `typing` is a hold by the machine, and `in_use` a hold by an open app. */
  cause: v.optional(v.picklist(['machine_muted', 'conversation_muted', 'quiet_hours', 'snooze', 'typing', 'in_use'])),
  /** Absent for a test, and for news of the account. */
  event: v.optional(Id),
  createdAt: Time,
  acceptedAt: v.optional(Time),
  shownAt: v.optional(Time),
})
export type Delivery = v.InferOutput<typeof Delivery>

/** The `notification.data` of a Declarative Web Push message. `push` is the id of its delivery. */
export const PushData = v.variant('type', [
  /** `key` and `preview` are left out when the push service refused the message as too large. */
  v.object({
    type: v.literal('event'),
    push: Id,
    id: Id,
    urgency: Urgency,
    reminder: v.boolean(),
    key: v.optional(WrappedKey),
    preview: v.optional(SealedPreview),
  }),
  /** A device was added or removed by entry number `seq`. */
  v.object({ type: v.literal('roster'), push: Id, seq: count(), entry: v.optional(Entry) }),
  /** The machine's client is too old for the relay, so nothing rings from it until it is upgraded. */
  v.object({ type: v.literal('outdated'), push: Id, machine: Id }),
  v.object({ type: v.literal('test'), push: Id }),
])
export type PushData = v.InferOutput<typeof PushData>
