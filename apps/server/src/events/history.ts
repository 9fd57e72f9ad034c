// Background jobs that expire open events and erase old ones.

import { and, eq, exists, inArray, lt, lte, min, type SQLWrapper } from 'drizzle-orm'
import { hasCode, limits } from '#protocol'
import type { Services } from '../api/services.ts'
import { accounts, events, isOpenEvent, statuses } from '../database/schema.ts'
import { closeEvents, EVENTS_PER_STEP, eraseEvents } from './closing.ts'
import { eraseStatuses } from './statuses.ts'

/** Closes the open events whose time is up. Resolves to when the next one's is. */
export async function expireEvents({ store, rosters, clock }: Services): Promise<number | undefined> {
  const isDue = and(isOpenEvent, lte(events.expiresAt, clock.now()))
  for (const { account } of await store.db.selectDistinct({ account: events.account }).from(events).where(isDue)) {
    await rosters.change(account, (write) => closeEvents(write, account, 'expired', isDue)).catch(unlessDeleted)
  }
  const [next] = await store.db
    .select({ at: min(events.expiresAt) })
    .from(events)
    .where(isOpenEvent)
  return next?.at ?? undefined
}

/** Erases the events that are past the history limit, in chunks so that other calls are not blocked. */
export async function pruneHistory({ store, rosters, clock }: Services): Promise<void> {
  const { db } = store
  const isOld = lt(events.createdAt, clock.now() - limits.historyMs)
  const oldOf = (account: string | typeof accounts.id): SQLWrapper =>
    db
      .select({ id: events.id })
      .from(events)
      .where(and(eq(events.account, account), isOld))
      .limit(EVENTS_PER_STEP)
  for (const { id } of await db
    .select({ id: accounts.id })
    .from(accounts)
    .where(exists(oldOf(accounts.id)))) {
    for (let more = true; more; ) {
      const step = rosters.change(id, (write) => eraseEvents(write, id, inArray(events.id, oldOf(id))))
      more = (await step.catch(unlessDeleted))?.ids.length === EVENTS_PER_STEP
    }
  }

  const isStale = lt(statuses.cursor, clock.now() - limits.historyMs)
  for (const { account } of await db.selectDistinct({ account: statuses.account }).from(statuses).where(isStale)) {
    await rosters.change(account, (write) => eraseStatuses(write, account, isStale)).catch(unlessDeleted)
  }
}

/** For background work on an account, which may be deleted meanwhile. */
export function unlessDeleted(error: unknown): undefined {
  if (!hasCode(error, 'unknown_account')) throw error
}
