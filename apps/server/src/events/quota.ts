// Keeps an account within what it may store.
import { and, eq, not, sql } from 'drizzle-orm'
import { limits, NodbellError } from '#protocol'
import type { Account } from '../auth/rosters.ts'
import type { Queries } from '../database/database.ts'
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
  const excess = (): number => account.bytes + bytes - limits.accountBytes
  if (excess() <= 0) return
  const machines = await weighMachines(write.tx, account.id)
  while (excess() + SLACK_BYTES > 0) {
    const [heaviest] = machines.sort((one, other) => other.bytes - one.bytes)
    if (!heaviest) return
    const freed = await eraseOldest(write, account.id, heaviest.machine, excess() + SLACK_BYTES)
    account.bytes -= freed
    heaviest.bytes -= freed
    if (freed > 0) continue
    // Lighter machines do not lose their history for the slack alone, if all that is left of this one is still open.
    if (excess() <= 0) return
    machines.shift()
  }
}

/** What each machine stores. It reads all of the account's events, which takes up to half a second. */
function weighMachines(tx: Queries, account: string): Promise<{ machine: string; bytes: number }[]> {
  const files = sql`(select coalesce(sum(bytes), 0) from file_pieces
    where account = ${account} and sender = "events"."machine" and event is not null)`
  return tx
    .select({ machine: events.machine, bytes: sql`sum(${events.bytes}) + ${files}`.mapWith(Number) })
    .from(events)
    .where(eq(events.account, account))
    .groupBy(events.machine)
}

/** Erases one step of a machine's closed events, and no more than `wanted` bytes need. Resolves to the bytes freed. */
async function eraseOldest(write: Write, account: string, machine: string, wanted: number): Promise<number> {
  const oldest = await write.tx
    .select({ id: events.id, bytes: bytesWithFiles })
    .from(events)
    .where(and(eq(events.account, account), eq(events.machine, machine), not(isOpenEvent)))
    .orderBy(events.createdAt)
    .limit(EVENTS_PER_STEP)
  const ids: string[] = []
  let left = wanted
  for (const event of oldest) {
    if (left > 0) ids.push(event.id)
    left -= event.bytes
  }
  return ids.length > 0 ? (await eraseEvents(write, account, among(events.id, ids))).freed : 0
}
