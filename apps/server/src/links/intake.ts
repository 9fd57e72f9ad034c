// The batches of many links share one transaction, whose number of statements does not depend on how many there are.
import { eq, sql } from 'drizzle-orm'
import { type BatchItem, type ErrorCode, MiB, NodbellError, pause, SECOND } from '#protocol'
import type { Services } from '../api/services.ts'
import { checkHead } from '../auth/heads.ts'
import { type Account, checkMember } from '../auth/rosters.ts'
import type { Queries } from '../database/database.ts'
import { given, prepared } from '../database/queries.ts'
import { accounts } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { makeRoom } from '../events/quota.ts'
import { inBatches } from '../waiting/batches.ts'
import { createCounter } from '../waiting/counter.ts'
import { type Batch, itemsOf, type LockedBatch, storedBytes } from './batch.ts'
import { channelAddress, loadEnvelopes } from './envelopes.ts'
import { loadEventItems } from './event-items.ts'
import { loadLeases } from './leases.ts'
import { loadStatusItems } from './status-items.ts'

/** Null for an item that was taken. */
export type ItemResult = ErrorCode | null
/** The results of a batch's items, or the error that refuses all of it. */
type Outcome = ItemResult[] | NodbellError

const COMMIT_ITEMS = 1000
const COMMIT_BYTES = 4 * MiB
const BUSY_PAUSE_MS = 5
/** A link gives up on a call after ten seconds. Its batch must not be stored after the newer one that it then sends. */
const BUSY_MS = 5 * SECOND

/** The function that stores a batch, and resolves once it is committed. */
export function createIntake({ store, rosters, clock }: Services): (batch: Batch) => Promise<ItemResult[]> {
  const joinCommit = inBatches<Batch, Outcome | undefined>(
    (batches) =>
      store.write(async (write) => {
        // Accounts that are already locked are skipped, so that one with a long transaction delays only its own links.
        const free = await rosters.lockFree(
          write.tx,
          batches.map(({ machine }) => machine.account),
        )
        const locked = batches.map((batch) => {
          const account = free.get(batch.machine.account)
          return account && { ...batch, account }
        })
        const outcomes = await applyBatches(
          write,
          locked.filter((batch) => batch !== undefined),
          clock.now(),
        )
        return locked.map((batch) => batch && outcomes.get(batch))
      }),
    { newFilter: newCommitFilter },
  )

  return async (batch) => {
    if (batch.items.some(({ type }) => type === 'event')) store.checkSpace()
    for (const started = performance.now(); performance.now() - started < BUSY_MS; ) {
      const outcome = await joinCommit(batch)
      if (outcome instanceof NodbellError) throw outcome
      if (outcome) return outcome
      // The account was locked, or has been deleted.
      await pause(BUSY_PAUSE_MS)
      await rosters.readAs(batch.machine)
    }
    throw new NodbellError('unavailable')
  }
}

/** A commit takes one batch of each machine, so that a machine that floods the relay delays no other. */
function newCommitFilter(): (batch: Batch) => boolean {
  const machines = new Set<string>()
  let [count, bytes] = [0, 0]
  return ({ machine, items }) => {
    if (machines.has(machine.id) || count >= COMMIT_ITEMS || bytes >= COMMIT_BYTES) return false
    machines.add(machine.id)
    count += items.length
    for (const item of items) bytes += item.type === 'report' ? item.envelope.box.length : storedBytes(item)
    return true
  }
}

async function applyBatches(write: Write, all: LockedBatch[], now: number): Promise<Map<LockedBatch, Outcome>> {
  const outcomes = new Map<LockedBatch, Outcome>()
  if (all.length === 0) return outcomes
  const leases = await loadLeases(write, all, now)
  const batches: LockedBatch[] = []
  const needed = createCounter()
  for (const batch of all) {
    try {
      checkMember(batch.account, batch.machine)
      if (batch.head) checkHead(batch.account.roster, batch.head)
      await leases.renew(batch)
      batches.push(batch)
      for (const item of batch.items) needed.add(batch.account.id, storedBytes(item))
    } catch (error) {
      outcomes.set(batch, asRefusal(error))
    }
  }
  const growing = [...new Set(batches.map(({ account }) => account))].filter(({ id }) => needed.of(id) > 0)
  for (const account of growing) await makeRoom(write, account, needed.of(account.id))

  const reporting = itemsOf(batches, 'report').map(({ account }) => account.id)
  const [events, statuses, envelopes] = await Promise.all([
    loadEventItems(write, batches, now),
    loadStatusItems(write, batches, now),
    loadEnvelopes(write, reporting, now),
  ])

  function apply(batch: LockedBatch, item: BatchItem): void {
    if (item.type === 'event') events.event(batch, item)
    else if (item.type === 'receipt') events.receipt(batch, item)
    else if (item.type === 'hold') events.hold(batch, item)
    else if (item.type === 'keys') events.keys(batch, item)
    else if (item.type === 'status') statuses.status(batch, item)
    else if (!batch.account.devices.includes(item.device)) throw new NodbellError('forbidden')
    else envelopes.add(channelAddress(batch.account.id, item.device, item.channel), item.id, item.envelope)
  }

  for (const batch of batches) {
    const results = batch.items.map((item) => {
      try {
        apply(batch, item)
        return null
      } catch (error) {
        return asRefusal(error).code
      }
    })
    outcomes.set(batch, results)
  }
  await Promise.all([leases, events, statuses, envelopes].map((part) => part.save()))
  if (growing.length > 0) await saveAccounts(write.tx, growing)
  return outcomes
}

/** Any other error is a failure of the relay, and ends the transaction. */
function asRefusal(error: unknown): NodbellError {
  if (error instanceof NodbellError) return error
  throw error
}

async function saveAccounts(tx: Queries, changed: Account[]): Promise<void> {
  const rows = changed.map(({ id, bytes, statusCursor }) => ({ id, bytes, cursor: statusCursor }))
  await prepared(
    tx
      .update(accounts)
      .set({ bytes: sql`given.bytes`, statusCursor: sql`given.cursor` })
      .from(given(rows, 'id text, bytes bigint, cursor bigint'))
      .where(eq(accounts.id, sql`given.id`)),
  )
}
