// Keeps an account within what it may store.
import { and, desc, eq, not, sql } from 'drizzle-orm'
import { limits } from '#protocol'
import type { Account } from '../auth/rosters.ts'
import { among } from '../database/queries.ts'
import { events, isOpenEvent } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { EVENTS_PER_STEP, eraseEvents } from './closing.ts'

/** Making a little more room than is needed spares the next events the search for it. */
const SLACK_BYTES = limits.accountBytes / 64

/** Counts more bytes to a locked account, making room if need be. False, and nothing counted, when open events leave none. */
export async function reserve(write: Write, account: Account, bytes: number): Promise<boolean> {
  const excess = (): number => account.bytes + bytes - limits.accountBytes
  if (excess() > 0) account.bytes -= await makeRoom(write, account.id, excess())
  if (excess() > 0) return false
  account.bytes += bytes
  return true
}

/** Frees at least `needed` bytes if closed events allow: the machine that stores most loses its oldest. Resolves to the bytes freed. */
async function makeRoom(write: Write, account: string, needed: number): Promise<number> {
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
    const ids = doomed.map(({ id }) => id)
    freed += (await eraseEvents(write, account, among(events.id, ids))).freed
  }
  return freed
}
