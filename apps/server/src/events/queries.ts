import { randomBytes } from 'node:crypto'
import { and, eq, getTableColumns, gt, type SQL, sql } from 'drizzle-orm'
import { NodbellError } from '#protocol'
import type { Caller } from '../auth/sessions.ts'
import type { Queries, Reader } from '../database/database.ts'
import { prepared, statement } from '../database/queries.ts'
import { accounts, deletions, events, links } from '../database/schema.ts'

const { preview: _preview, body: _body, ...withoutContent } = getTableColumns(events)
export const eventColumns = withoutContent
/** An event without its preview and body. */
export type StoredEvent = Omit<typeof events.$inferSelect, 'preview' | 'body'>

export const newRevision = (): string => randomBytes(6).toString('base64url')

/** The events that a member may touch: a machine those that it sent, a device those that it has a key for. */
export function visibleTo({ account, id, role }: Caller): SQL {
  const own = role === 'machine' ? eq(events.machine, id) : sql`${events.keys} ? ${id}`
  return and(eq(events.account, account), own) as SQL
}

/** Throws `event_deleted`, or `unknown_event` alike for one that is not there and one that is not the caller's. */
export async function findEvent(db: Reader, caller: Caller, id: string): Promise<StoredEvent> {
  const [event] = await prepared(
    db
      .select(eventColumns)
      .from(events)
      .where(and(visibleTo(caller), eq(events.id, id))),
  )
  if (event) return event
  const deleted = await db.$count(deletions, and(eq(deletions.account, caller.account), eq(deletions.event, id)))
  throw new NodbellError(deleted ? 'event_deleted' : 'unknown_event')
}

/** How many bytes an event grows by when it takes these changes. */
export function growthOf(event: StoredEvent, changes: Partial<StoredEvent>): number {
  const sizeOf = ({ keys, answer, receipt }: StoredEvent): number => JSON.stringify([keys, answer, receipt]).length
  return sizeOf({ ...event, ...changes }) - sizeOf(event)
}

export async function addBytes(tx: Queries, account: string, bytes: number): Promise<void> {
  await prepared(
    tx
      .update(accounts)
      .set({ bytes: sql`${accounts.bytes} + ${bytes}` })
      .where(eq(accounts.id, account)),
  )
}

export const totalBytes = (rows: { bytes: number }[]): number => rows.reduce((sum, { bytes }) => sum + bytes, 0)

export type Link = typeof links.$inferSelect

/** In the order of their ids. */
export const onlineLinks = statement(['account', 'now'], (db, { account, now }) =>
  db
    .select()
    .from(links)
    .where(and(eq(links.account, account), gt(links.until, now)))
    .orderBy(links.id),
)
