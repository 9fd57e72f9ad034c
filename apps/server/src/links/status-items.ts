// The statuses in a batch. They are applied in memory, and written together.
import { desc, eq, lte, sql } from 'drizzle-orm'
import { limits, NodbellError } from '#protocol'
import { checkRecipients } from '../auth/heads.ts'
import type { Account } from '../auth/rosters.ts'
import { among, amongKeys, prepared, rowsOf } from '../database/queries.ts'
import { accounts, statuses } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { charge } from '../events/quota.ts'
import { eraseStatuses, nextCursor } from '../events/statuses.ts'
import { type Item, itemsOf, type LockedBatch, storedBytes } from './batch.ts'

export interface StatusItems {
  /** Throws the error that refuses the item, and then changes nothing. */
  status(batch: LockedBatch, item: Item<'status'>): void
  save(): Promise<void>
}

const primaryKey = [statuses.account, statuses.conversation, statuses.machine]

export async function loadStatusItems(write: Write, batches: LockedBatch[], now: number): Promise<StatusItems> {
  const keys = itemsOf(batches, 'status').map(({ account, item, machine }) => [account.id, item.id, machine.id])
  const { account, conversation, machine, bytes } = statuses
  const stored =
    keys.length > 0
      ? await prepared(
          write.tx.select({ account, conversation, machine, bytes }).from(statuses).where(amongKeys(primaryKey, keys)),
        )
      : []
  const sizes = new Map(stored.map((row) => [`${row.account} ${row.conversation} ${row.machine}`, row.bytes]))
  const newest = new Map<string, typeof statuses.$inferInsert>()
  /** The accounts that have gained a conversation. */
  const grown = new Map<string, Account>()

  return {
    status({ account, machine }, item) {
      const [key, bytes] = [`${account.id} ${item.id} ${machine.id}`, storedBytes(item)]
      checkRecipients(item.status.keys, account.devices)
      if (item.status.box.length > limits.statusBytes) throw new NodbellError('too_large')
      charge(account, bytes - (sizes.get(key) ?? 0))
      if (!sizes.has(key)) grown.set(account.id, account)
      sizes.set(key, bytes)
      const names = { account: account.id, conversation: item.id, machine: machine.id }
      newest.set(key, { ...names, cursor: nextCursor(account, now), bytes, status: item.status })
      write.hint(`inbox ${account.id}`)
    },

    async save() {
      if (newest.size === 0) return
      await prepared(
        write.tx
          .insert(statuses)
          .select(rowsOf(statuses, [...newest.values()]))
          .onConflictDoUpdate({
            target: primaryKey,
            set: { cursor: sql`excluded.cursor`, bytes: sql`excluded.bytes`, status: sql`excluded.status` },
          }),
      )
      if (grown.size > 0) await forgetSurplus(write, grown)
    },
  }
}

/** An account with too many conversations loses those that changed longest ago. */
async function forgetSurplus(write: Write, grown: Map<string, Account>): Promise<void> {
  const newestSurplus = write.tx
    .select({ cursor: statuses.cursor })
    .from(statuses)
    .where(eq(statuses.account, accounts.id))
    .orderBy(desc(statuses.cursor))
    .offset(limits.conversations)
    .limit(1)
    .as('surplus')
  const full = await prepared(
    write.tx
      .select({ id: accounts.id, cursor: newestSurplus.cursor })
      .from(accounts)
      .crossJoinLateral(newestSurplus)
      .where(among(accounts.id, grown.keys())),
  )
  for (const { id, cursor } of full) {
    const account = grown.get(id) as Account
    account.bytes -= await eraseStatuses(write, id, lte(statuses.cursor, cursor))
  }
}
