import { randomBytes } from 'node:crypto'
import { and, eq, type SQL, sql } from 'drizzle-orm'
import { NodbellError } from '#protocol'
import type { Caller } from '../auth/sessions.ts'
import type { Queries } from '../database/database.ts'
import { prepared } from '../database/queries.ts'
import { accounts, deletions, events } from '../database/schema.ts'
import type { Write } from '../database/store.ts'

export type EventRow = typeof events.$inferSelect
/** An event without its preview and body. */
export type Found = Omit<EventRow, 'preview' | 'body' | 'thread' | 'revision' | 'bytes'>

export const newRevision = (): string => randomBytes(6).toString('base64url')

/** The events that a member may touch: a machine those that it sent, a device those that it has a key for. */
export function visibleTo({ account, id, role }: Caller): SQL {
  const own = role === 'machine' ? eq(events.machine, id) : sql`${events.keys} ? ${id}`
  return and(eq(events.account, account), own) as SQL
}

/** Throws `event_deleted`, or `unknown_event` alike for one that is not there and one that is not the caller's. */
export async function findEvent(db: Queries, caller: Caller, id: string): Promise<Found> {
  const { account, machine, request, urgency, state, createdAt, expiresAt, keys, answer, receipt } = events
  const [event] = await prepared(
    db
      .select({ account, id: events.id, machine, request, urgency, state, createdAt, expiresAt, keys, answer, receipt })
      .from(events)
      .where(and(visibleTo(caller), eq(events.id, id))),
  )
  if (event) return event
  const deleted = await db.$count(deletions, and(eq(deletions.account, caller.account), eq(deletions.event, id)))
  throw new NodbellError(deleted ? 'event_deleted' : 'unknown_event')
}

type Changes = Partial<Pick<EventRow, 'state' | 'expiresAt' | 'keys' | 'answer' | 'receipt'>>

/** Changes one event, keeps the account's size in step, and tells whoever waits on it. Resolves to the bytes that it grew by. */
export async function updateEvent({ tx, hint }: Write, event: Found, changes: Changes): Promise<number> {
  const { account, id } = event
  const sizeOf = ({ keys, answer, receipt }: Found): number => JSON.stringify([keys, answer, receipt]).length
  const growth = sizeOf({ ...event, ...changes }) - sizeOf(event)
  await prepared(
    tx
      .update(events)
      .set({ ...changes, revision: newRevision(), bytes: sql`${events.bytes} + ${growth}` })
      .where(and(eq(events.account, account), eq(events.id, id))),
  )
  await addBytes(tx, account, growth)
  hint(`event ${account} ${id}`)
  hint(`inbox ${account}`)
  return growth
}

export async function addBytes(tx: Queries, account: string, bytes: number): Promise<void> {
  await prepared(
    tx
      .update(accounts)
      .set({ bytes: sql`${accounts.bytes} + ${bytes}` })
      .where(eq(accounts.id, account)),
  )
}
