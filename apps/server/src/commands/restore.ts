import type { Readable } from 'node:stream'
import { getTableColumns, getTableName, sql } from 'drizzle-orm'
import type { PgTable } from 'drizzle-orm/pg-core'
import { MiB } from '#protocol'
import type { Queries } from '../database/database.ts'
import { hasAccounts } from '../database/migrations.ts'
import { prepared, rowsOf } from '../database/queries.ts'
import { accounts, deliveries, events, tables } from '../database/schema.ts'
import type { Store } from '../database/store.ts'
import { causeOf, OperatorError } from '../system/errors.ts'
import { jobTopics } from '../waiting/hints.ts'
import { type BackupRow, damaged, readBackup } from './backup-format.ts'

/** Tables that only older backups have. They are skipped, because their rows expired within a minute. */
const FORMER_TABLES = ['leases']
const INSERT_BYTES = MiB

/** Restores a backup in one transaction, into a database that has no account. Resolves to the number of accounts. */
export function restoreBackup(store: Store, input: Readable): Promise<number> {
  return store.write(async ({ tx, hint }) => {
    // The backup may come through a slow pipe.
    await tx.execute(sql`set local idle_in_transaction_session_timeout = 0`)
    await tx.execute(sql`lock table ${accounts} in exclusive mode`)
    if (await hasAccounts(tx)) {
      throw new OperatorError(
        'This database has accounts, so nothing was restored. Restore into a new database or data folder.',
      )
    }
    for (const table of tables.toReversed()) await tx.delete(table)
    for await (const { table: name, rows } of inGroups(readBackup(input))) {
      const table = tables.find((candidate) => getTableName(candidate) === name)
      store.checkSpace()
      if (table) await insertRows(tx, table, rows)
      else if (!FORMER_TABLES.includes(name)) throw damaged()
    }
    await tx.update(accounts).set({ restoredAt: Date.now() })
    for (const topic of ['secrets', ...jobTopics] as const) hint(topic)
    return tx.$count(accounts)
  })
}

/** Gathers rows of one table, as many as make one statement. */
async function* inGroups(rows: AsyncIterable<BackupRow>): AsyncGenerator<{ table: string; rows: object[] }> {
  let group: { table: string; rows: object[]; bytes: number } | undefined
  for await (const { table, row } of rows) {
    if (group?.table !== table || group.bytes >= INSERT_BYTES) {
      if (group) yield group
      group = { table, rows: [], bytes: 0 }
    }
    group.rows.push(row)
    group.bytes += JSON.stringify(row).length
  }
  if (group) yield group
}

/** A column that the backup does not have yet gets its default. */
async function insertRows(tx: Queries, table: PgTable, rows: object[]): Promise<void> {
  const defaults = Object.fromEntries(
    Object.entries(getTableColumns(table)).map(([key, column]) => [key, column.default]),
  )
  const all = rowsOf(
    table,
    rows.map((row) => ({ ...defaults, ...row })),
  )
  // Before deliveries had foreign keys, a reminder could outlive its event.
  const hasItsEvent = sql`event is null or (select true from ${events} where account = given.account and id = given.event)`
  await prepared(tx.insert(table).select(table === deliveries ? sql`${all} where ${hasItsEvent}` : all)).catch(
    (error: unknown) => {
      // Postgres's classes for bad data and for broken constraints.
      throw /^2[23]/.test(causeOf(error) ?? '') ? damaged() : error
    },
  )
}
