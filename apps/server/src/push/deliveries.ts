// What the other features do to the outbox.
import { randomBytes } from 'node:crypto'
import { and, eq, inArray, isNotNull, ne, or, type SQL, sql } from 'drizzle-orm'
import type { Delivery } from '#protocol'
import type { Queries } from '../database/database.ts'
import { insertAll, prepared } from '../database/queries.ts'
import { deliveries } from '../database/schema.ts'
import type { Write } from '../database/store.ts'

export type DeliveryRow = typeof deliveries.$inferSelect
export type NewPush = Pick<DeliveryRow, 'account' | 'device' | 'kind' | 'createdAt' | 'expiresAt'> & {
  dueAt: number
  event?: string | null
  seq?: number
}

const ID_BYTES = 16

/** Not `is not null`, which would tempt the planner into the index of due pushes, and that spans all accounts. */
export const isUnsettled = sql`coalesce(due_at, 0) > 0`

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

/** Settles the pushes that have not gone out. One that was muted keeps that outcome, and no longer waits for quiet to end. */
export async function dropPushes(tx: Queries, account: string, which: SQL, expired = false): Promise<void> {
  const outcome = sql`case when outcome = 'muted' then outcome when ${expired} and attempts > 0 then 'expired' else 'dropped' end`
  await prepared(
    tx
      .update(deliveries)
      .set({ outcome, dueAt: null })
      .where(and(eq(deliveries.account, account), which, isUnsettled)),
  )
}

/** Has the pushes that an answer settled before they were tried judged again, since that answer did not end the request. */
export async function revivePushes({ tx, hint }: Write, account: string, event: string, now: number): Promise<void> {
  const settledUntried = and(inArray(deliveries.outcome, ['dropped', 'muted']), eq(deliveries.attempts, 0))
  await tx
    .update(deliveries)
    .set({ outcome: 'pending', dueAt: now })
    .where(and(eq(deliveries.account, account), eq(deliveries.event, event), settledUntried))
  hint('pushes', now)
}

export async function holdPushes({ tx, hint }: Write, account: string, event: string, dueAt: number): Promise<void> {
  const untried = and(eq(deliveries.kind, 'event'), eq(deliveries.outcome, 'pending'), eq(deliveries.attempts, 0))
  await tx
    .update(deliveries)
    .set({ dueAt })
    .where(and(eq(deliveries.account, account), eq(deliveries.event, event), untried))
  hint('pushes', dueAt)
}

/** One for each device, and the reminders that were sent or tried. */
export async function readDeliveries(db: Queries, account: string, event: string): Promise<Delivery[]> {
  const worthTelling = or(ne(deliveries.kind, 'reminder'), isNotNull(deliveries.triedAt))
  const rows = await db
    .select()
    .from(deliveries)
    .where(and(eq(deliveries.account, account), eq(deliveries.event, event), worthTelling))
    .orderBy(deliveries.createdAt, deliveries.device)
  return rows.map(asDelivery)
}

export function asDelivery({ id, device, outcome, reason, createdAt, acceptedAt, shownAt }: DeliveryRow): Delivery {
  return {
    id,
    device,
    outcome,
    createdAt,
    reason: reason ?? undefined,
    acceptedAt: acceptedAt ?? undefined,
    shownAt: shownAt ?? undefined,
  }
}
