// The functions with which other features queue, hold and cancel pushes.

import { randomBytes } from 'node:crypto'
import { and, eq, inArray, isNotNull, ne, or, type SQL, sql } from 'drizzle-orm'
import type { Delivery } from '#protocol'
import type { Queries, Reader } from '../database/database.ts'
import { amongKeys, given, insertAll, prepared } from '../database/queries.ts'
import { deliveries } from '../database/schema.ts'
import type { Write } from '../database/store.ts'

export type DeliveryRow = typeof deliveries.$inferSelect
export type NewPush = Pick<DeliveryRow, 'account' | 'device' | 'kind' | 'createdAt' | 'expiresAt'> & {
  dueAt: number
  event?: string | null
  seq?: number
  machine?: string
  cause?: Delivery['cause']
}

const ID_BYTES = 16

export const isUnsettled = isNotNull(deliveries.dueAt)

/** An event's account and id. */
export type EventKey = [account: string, event: string]

export const ofEvents = (keys: EventKey[]): SQL => amongKeys([deliveries.account, deliveries.event], keys)

/** Resolves to the ids of the new deliveries. */
export async function queuePushes({ tx, hint }: Write, pushes: NewPush[]): Promise<string[]> {
  const random = randomBytes(ID_BYTES * pushes.length)
  const rows = pushes.map((push, index) => {
    const id = random.toString('base64url', index * ID_BYTES, (index + 1) * ID_BYTES)
    hint('pushes', push.dueAt)
    return { id, outcome: 'pending' as const, attempts: 0, deferred: false, ...push }
  })
  await insertAll(tx, deliveries, rows)
  return rows.map(({ id }) => id)
}

/**
 * Cancels the pushes that have not been sent. A muted one keeps that outcome, and no longer waits for quiet hours to
 * end.
 */
export async function dropPushes(tx: Queries, which: SQL | undefined, expired = false): Promise<void> {
  const outcome = sql`case when outcome = 'muted' then outcome when ${expired} and attempts > 0 then 'expired' else 'dropped' end`
  await prepared(tx.update(deliveries).set({ outcome, dueAt: null }).where(and(which, isUnsettled)))
}

/** Reschedules the pushes that an answer cancelled before they were tried, because that answer did not end the request. */
export async function revivePushes({ tx, hint }: Write, events: EventKey[], now: number): Promise<void> {
  const settledUntried = and(inArray(deliveries.outcome, ['dropped', 'muted']), eq(deliveries.attempts, 0))
  await tx
    .update(deliveries)
    .set({ outcome: 'pending', dueAt: now })
    .where(and(ofEvents(events), settledUntried))
  hint('pushes', now)
}

export interface Hold {
  account: string
  event: string
  until: number
}

/** Moves the first pushes of these events, unless they have been tried. */
export async function holdPushes({ tx, hint }: Write, holds: Hold[]): Promise<void> {
  const untried = and(eq(deliveries.kind, 'event'), eq(deliveries.outcome, 'pending'), eq(deliveries.attempts, 0))
  await prepared(
    tx
      .update(deliveries)
      .set({ dueAt: sql`given.until`, cause: 'typing' })
      .from(given(holds, 'account text, event text, until bigint'))
      .where(and(eq(deliveries.account, sql`given.account`), eq(deliveries.event, sql`given.event`), untried)),
  )
  for (const { until } of holds) hint('pushes', until)
}

/** Oldest first. A reminder is left out until it has been sent or tried. */
export async function readDeliveries(db: Reader, which: SQL | undefined): Promise<Delivery[]> {
  const worthTelling = or(ne(deliveries.kind, 'reminder'), isNotNull(deliveries.triedAt))
  const rows = await db
    .select()
    .from(deliveries)
    .where(and(which, worthTelling))
    .orderBy(deliveries.createdAt, deliveries.device)
  return rows.map(asDelivery)
}

export function asDelivery(row: DeliveryRow): Delivery {
  const { id, device, outcome, createdAt } = row
  return {
    id,
    device,
    outcome,
    createdAt,
    event: row.event ?? undefined,
    reason: row.reason ?? undefined,
    cause: row.cause ?? undefined,
    acceptedAt: row.acceptedAt ?? undefined,
    shownAt: row.shownAt ?? undefined,
  }
}
