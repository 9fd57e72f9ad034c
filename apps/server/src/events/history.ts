import { and, desc, eq, exists, inArray, lt, lte, min, not, type SQLWrapper, sql } from 'drizzle-orm'
import { hasCode, limits } from '#protocol'
import { among } from '../database/queries.ts'
import { accounts, events, isExpiring, isOpenEvent } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import type { Services } from '../services.ts'
import { closeEvents, eraseEvents } from './closing.ts'

const EVENTS_PER_STEP = 1000
/** Making a little more room than is needed spares the next events the search for it. */
const SLACK_BYTES = limits.accountBytes / 64

/** Frees at least `needed` bytes if closed events allow: the machine that stores most loses its oldest. Resolves to the bytes freed. */
export async function makeRoom(write: Write, account: string, needed: number): Promise<number> {
  const ofAccount = eq(events.account, account)
  const stored = sql`sum(${events.bytes})`
  let freed = 0
  while (freed < needed) {
    const [heaviest] = await write.tx
      .select({ machine: events.machine })
      .from(events)
      .where(ofAccount)
      .groupBy(events.machine)
      .having(sql`bool_or(not ${isOpenEvent})`)
      .orderBy(desc(stored))
      .limit(1)
    if (!heaviest) break
    const oldest = await write.tx
      .select({ id: events.id, bytes: events.bytes })
      .from(events)
      .where(and(ofAccount, eq(events.machine, heaviest.machine), not(isOpenEvent)))
      .orderBy(events.createdAt)
      .limit(EVENTS_PER_STEP)
    let wanted = needed - freed + SLACK_BYTES
    const doomed = oldest.filter(({ bytes }) => {
      wanted -= bytes
      return wanted + bytes > 0
    })
    freed += (
      await eraseEvents(
        write,
        account,
        among(
          events.id,
          doomed.map(({ id }) => id),
        ),
      )
    ).freed
  }
  return freed
}

/** Closes the open events whose time is up. Resolves to when the next one's is. */
export async function expireEvents({ store, rosters, clock }: Services): Promise<number | undefined> {
  const isDue = and(isExpiring, lte(events.expiresAt, clock.now()))
  for (const { account } of await store.db.selectDistinct({ account: events.account }).from(events).where(isDue)) {
    await rosters.change(account, (write) => closeEvents(write, account, 'expired', isDue)).catch(unlessDeleted)
  }
  const [next] = await store.db
    .select({ at: min(events.expiresAt) })
    .from(events)
    .where(isExpiring)
  return next?.at ?? undefined
}

/** Erases what is past the history limit, in steps short enough to hold nobody up. */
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
}

function unlessDeleted(error: unknown): undefined {
  if (!hasCode(error, 'unknown_account')) throw error
}
