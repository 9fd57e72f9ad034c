// Keeps an account within what it may store.
import { and, desc, eq, not, sql } from 'drizzle-orm'
import { limits, NodbellError } from '#protocol'
import type { Account } from '../auth/rosters.ts'
import { among } from '../database/queries.ts'
import { events, isOpenEvent } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { EVENTS_PER_STEP, eraseEvents } from './closing.ts'

/** A little more space is freed than is needed, so that the next events need not free any. */
const SLACK_BYTES = limits.accountBytes / 64

const bytesWithFiles = sql`events.bytes + (
  select coalesce(sum(bytes), 0) from file_pieces where account = events.account and event = events.id)`.mapWith(Number)

/**
 * Adds to a locked account's byte count, which the caller must save. If it throws `storage_full`, nothing was added.
 */
export function charge(account: Account, bytes: number): void {
  if (bytes > 0 && account.bytes + bytes > limits.accountBytes) throw new NodbellError('storage_full')
  account.bytes += bytes
}

/** Erases closed events until `bytes` more would fit, or none is left. The machine that stores most loses its oldest. */
export async function makeRoom(write: Write, account: Account, bytes: number): Promise<void> {
  const ofAccount = eq(events.account, account.id)
  const filesOfMachine = sql`(select coalesce(sum(bytes), 0) from file_pieces
    where account = ${account.id} and sender = events.machine and event is not null)`
  const excess = (): number => account.bytes + bytes - limits.accountBytes
  while (excess() > 0) {
    const [heaviest] = await write.tx
      .select({ machine: events.machine })
      .from(events)
      .where(ofAccount)
      .groupBy(events.machine)
      .having(sql`bool_or(not ${isOpenEvent})`)
      .orderBy(desc(sql`sum(${events.bytes}) + ${filesOfMachine}`))
      .limit(1)
    if (!heaviest) return
    const oldest = await write.tx
      .select({ id: events.id, bytes: bytesWithFiles })
      .from(events)
      .where(and(ofAccount, eq(events.machine, heaviest.machine), not(isOpenEvent)))
      .orderBy(events.createdAt)
      .limit(EVENTS_PER_STEP)
    let wanted = excess() + SLACK_BYTES
    const ids: string[] = []
    for (const event of oldest) {
      if (wanted > 0) ids.push(event.id)
      wanted -= event.bytes
    }
    account.bytes -= (await eraseEvents(write, account.id, among(events.id, ids))).freed
  }
}
