// Writes the events that were admitted, with their pushes.

import { and, eq, gt, inArray, not } from 'drizzle-orm'
import type { api, InputOf } from '#protocol'
import type { Caller } from '../auth/sessions.ts'
import { insertAll } from '../database/queries.ts'
import { deliveries, events, isOpenEvent } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { dropPushes, type NewPush, queuePushes } from '../push/deliveries.ts'
import { closeEvents } from './closing.ts'
import { newRevision } from './queries.ts'
import { firstState } from './states.ts'

export interface Arrival {
  machine: Caller
  event: InputOf<typeof api.putEvent>
}

/** About what a row, its index entries and one device's key and delivery take. */
const OVERHEAD_BYTES = 500

export function sizeOf({ event }: Arrival): number {
  return event.preview.length + event.body.length + OVERHEAD_BYTES * Object.keys(event.keys).length
}

export async function storeArrivals(write: Write, arrivals: Arrival[], createdAt: number): Promise<void> {
  const revision = newRevision()
  const rows: (typeof events.$inferInsert)[] = []
  const pushes: NewPush[] = []
  for (const arrival of arrivals) {
    const { account, id: machine } = arrival.machine
    const { id, thread, request, urgency, keys, preview, body, holdMs, expiresInMs, supersedes } = arrival.event
    if (supersedes) await supersede(write, arrival, createdAt)
    const state = firstState(arrival.event)
    const expiresAt = createdAt + expiresInMs
    const bytes = sizeOf(arrival)
    // biome-ignore format: one row
    rows.push({ account, id, machine, thread, request, urgency, state, revision, createdAt, expiresAt, bytes, keys, preview, body })
    for (const device of urgency === 'none' ? [] : Object.keys(keys)) {
      pushes.push({ account, device, kind: 'event', event: id, createdAt, dueAt: createdAt + holdMs, expiresAt })
    }
    if (state === 'waiting') write.hint('expiries', expiresAt)
    write.hint(`inbox ${account}`)
  }
  await insertAll(write.tx, events, rows)
  await queuePushes(write, pushes)
}

/** A notice that has expired has nothing left to close or to ring, so the search covers hours and not the thread's whole history. */
async function supersede(write: Write, { machine, event }: Arrival, now: number): Promise<void> {
  const earlier = and(
    eq(events.account, machine.account),
    eq(events.thread, event.thread),
    gt(events.expiresAt, now),
    eq(events.machine, machine.id),
    not(events.request),
  )
  await closeEvents(write, machine.account, 'noted', and(earlier, isOpenEvent))
  const ids = write.tx.select({ id: events.id }).from(events).where(earlier)
  await dropPushes(write.tx, machine.account, inArray(deliveries.event, ids))
}
