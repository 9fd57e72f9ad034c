// Events, receipts and holds, in the form that the outbox takes.
import {
  type BatchItem,
  type EventDraft,
  eventItem,
  headOf,
  limits,
  type Outgoing,
  prepareEvent,
  type Receipt,
  receiptItem,
} from '#protocol'
import { steadyNow } from './clock.ts'
import type { Parcel } from './outbox.ts'

/** Times on the steady clock, since the event may be sent much later, or again. */
export interface Schedule {
  ringsAt: number
  expiresAt?: number | undefined
}

const msUntil = (time: number, most: number): number => Math.max(0, Math.min(Math.round(time - steadyNow()), most))

export function eventParcel(draft: EventDraft, schedule: Schedule, prepared?: Promise<Outgoing>): Parcel {
  return {
    key: `event ${draft.id}`,
    event: draft.id,
    isUrgent: draft.request,
    async seal({ self, host }, roster, isLate) {
      prepared ??= prepareEvent(self, { ...draft, context: { ...draft.context, host } })
      const event = await prepared
      const late = (isLate && !draft.request) || draft.late
      return eventItem(
        self,
        roster,
        { ...event, preview: { ...event.preview, late } },
        {
          holdMs: msUntil(schedule.ringsAt, limits.holdMs),
          expiresInMs: msUntil(schedule.expiresAt ?? Infinity, limits.requestMs),
        },
      )
    },
  }
}

export function receiptParcel(event: string, ending: Omit<Receipt, 'at'>): Parcel {
  const receipt = { ...ending, at: Date.now() }
  // A retry must send the same bytes, because that is how the relay recognises a repeat. If a refusal were sealed
  // again, the relay would take it as new, and could clear a later answer.
  let sealed: { head: string; item: Promise<BatchItem> } | undefined
  return {
    key: `receipt ${event}`,
    event,
    seal({ self }, roster) {
      const head = headOf(roster).hash
      if (sealed?.head !== head) sealed = { head, item: receiptItem(self, roster, event, receipt) }
      return sealed.item
    },
  }
}

export function holdParcel(event: string, holdMs: number): Parcel {
  const ringsAt = steadyNow() + holdMs
  return {
    key: `hold ${event}`,
    event,
    seal: async () => ({ type: 'hold', id: event, holdMs: msUntil(ringsAt, limits.holdMs) }),
  }
}
