import { eq } from 'drizzle-orm'
import { LRUCache } from 'lru-cache'
import { devicesOf, headOf, NodbellError, type Roster } from '#protocol'
import type { Queries, Reader } from '../database/database.ts'
import { among, prepared, statement } from '../database/queries.ts'
import { accounts, rosters } from '../database/schema.ts'
import type { Store, Write } from '../database/store.ts'
import { createKeyedQueue, inBatches } from '../waiting/batches.ts'
import type { Caller } from './sessions.ts'

type Row = typeof accounts.$inferSelect

/** An account as the database has it now. */
export interface Account extends Row {
  roster: Roster
  /** The ids of its devices. */
  devices: string[]
}

/**
 * Each call reads the account's row. Only the roster is cached, by the head in that row, so no result is ever stale.
 */
export interface Rosters {
  /** Throws `unknown_account`. */
  read(id: string): Promise<Account>
  /** As `read`, and throws unless the caller is still a member. */
  readAs(caller: Caller): Promise<Account>
  /**
   * Runs a transaction that holds the account's lock. One account's changes are queued, so they use only one
   * connection.
   */
  change<T>(id: string, work: (write: Write, account: Account) => Promise<T>): Promise<T>
  changeAs<T>(caller: Caller, work: (write: Write, account: Account) => Promise<T>): Promise<T>
  /** Locks those of the accounts that nobody else has locked. */
  lockFree(tx: Queries, ids: string[]): Promise<Map<string, Account>>
}

const CACHED_ENTRIES = 100_000

const selectAccounts = statement(['ids'], (db, { ids }) => db.select().from(accounts).where(among(accounts.id, ids)))

export function createRosters(store: Store): Rosters {
  const cache = new LRUCache<string, Roster>({
    maxSize: CACHED_ENTRIES,
    sizeCalculation: ({ hashes }) => hashes.length,
  })
  const enqueue = createKeyedQueue()

  async function withRosters(db: Reader, rows: Row[]): Promise<Map<string, Account>> {
    const known = new Map(rows.map(({ id }) => [id, cache.get(id)]))
    const stale = rows.filter(({ id, head }) => known.get(id)?.hashes.at(-1) !== head).map(({ id }) => id)
    const loaded = stale.length ? await prepared(db.select().from(rosters).where(among(rosters.account, stale))) : []
    for (const { account, json } of loaded) {
      const roster: Roster = JSON.parse(json)
      known.set(account, roster)
      cache.set(account, roster)
    }
    const result = new Map<string, Account>()
    for (const row of rows) {
      const roster = known.get(row.id)
      if (roster) result.set(row.id, { ...row, roster, devices: devicesOf(roster).map(({ id }) => id) })
    }
    return result
  }

  function found(account: Account | undefined): Account {
    if (!account) throw new NodbellError('unknown_account')
    return account
  }

  // Every call of a member reads its account, so the calls that arrive together share one query.
  const readTogether = inBatches<string, Account | undefined>(async (ids) => {
    const rows = await selectAccounts(store.db, { ids })
    const byId = await withRosters(store.db, rows)
    return ids.map((id) => byId.get(id))
  })
  const read: Rosters['read'] = async (id) => found(await readTogether(id))

  const change: Rosters['change'] = (id, work) =>
    enqueue(id, () =>
      store.write(async (write) => {
        const rows = await prepared(write.tx.select().from(accounts).where(eq(accounts.id, id)).for('no key update'))
        return work(write, found((await withRosters(write.tx, rows)).get(id)))
      }),
    )

  return {
    read,
    readAs: async (caller) => checkMember(await read(caller.account), caller),
    change,
    changeAs: (caller, work) => change(caller.account, (write, account) => work(write, checkMember(account, caller))),
    async lockFree(tx, ids) {
      const free = tx.select().from(accounts).where(among(accounts.id, ids)).for('no key update', { skipLocked: true })
      return withRosters(tx, await prepared(free))
    },
  }
}

export function checkMember(account: Account, caller: Caller): Account {
  if (account.roster.members.some(({ id }) => id === caller.id)) return account
  // The session may be for a member that the roster lacks, as after a restore. Signing in again resolves that.
  throw new NodbellError(caller.id in account.roster.removed ? 'member_removed' : 'signed_out')
}

export async function saveRoster(tx: Queries, roster: Roster): Promise<void> {
  const json = JSON.stringify(roster)
  await tx
    .insert(rosters)
    .values({ account: roster.account, json })
    .onConflictDoUpdate({ target: rosters.account, set: { json } })
  await tx
    .update(accounts)
    .set({ head: headOf(roster).hash })
    .where(eq(accounts.id, roster.account))
}
