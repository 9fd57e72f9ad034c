import { Readable, type Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { constants, createGzip } from 'node:zlib'
import { getTableColumns, getTableName, type SQL, sql } from 'drizzle-orm'
import { getTableConfig, type PgColumn, type PgTable } from 'drizzle-orm/pg-core'
import { MiB } from '#protocol'
import type { Queries } from '../database/database.ts'
import { appliedMigrations } from '../database/migrations.ts'
import { envelopes, tables } from '../database/schema.ts'
import type { Store } from '../database/store.ts'
import { FORMAT, formatAfter } from './backup-format.ts'

const PAGE_ROWS = 500
const PAGE_BYTES = 2 * MiB

/** Writes the database as it is at one moment. One that has not been migrated yet gets the format of its own version. */
export function writeBackup(store: Store, output: Writable): Promise<void> {
  async function* lines(tx: Queries): AsyncGenerator<string> {
    let count = 0
    yield `${JSON.stringify({ format: FORMAT, version: formatAfter((await appliedMigrations(tx)).length) })}\n`
    for (const table of tables.filter((one) => one !== envelopes)) {
      for await (const rows of pagesOf(tx, table)) {
        count += rows.length
        yield `${JSON.stringify({ table: getTableName(table), rows })}\n`
      }
    }
    yield `${JSON.stringify({ end: count })}\n`
  }
  // Nearly all of a backup is base64 ciphertext, so searching it for repeated strings would only waste time.
  const gzip = createGzip({ strategy: constants.Z_HUFFMAN_ONLY })
  return store.snapshot((tx) => pipeline(Readable.from(lines(tx), { objectMode: false }), gzip, output))
}

async function* pagesOf(tx: Queries, table: PgTable): AsyncGenerator<Record<string, unknown>[]> {
  const columns = await presentColumns(tx, table)
  const keyNames = getTableConfig(table).primaryKeys[0]?.columns.map(({ name }) => name) ?? []
  const key = Object.entries(columns).filter(([, { name, primary }]) => primary || keyNames.includes(name))
  if (key.length === 0) return
  const order = key.map(([, column]) => column)

  /** Returns how many rows fit into the next page, going by the size of each row. */
  async function pageSize(after: SQL | undefined): Promise<number> {
    if (!columns.bytes) return PAGE_ROWS
    const sizes = await tx
      .select({ bytes: columns.bytes })
      .from(table)
      .where(after)
      .orderBy(...order)
      .limit(PAGE_ROWS)
    let [count, total] = [0, 0]
    while (count < sizes.length && total < PAGE_BYTES) total += Number(sizes[count++]?.bytes)
    return count
  }

  for (let after: SQL | undefined; ; ) {
    const rows = await tx
      .select(columns)
      .from(table)
      .where(after)
      .orderBy(...order)
      .limit(await pageSize(after))
    const last = rows.at(-1)
    if (!last) return
    yield rows
    after = sql`${order} > ${key.map(([name]) => last[name])}`
  }
}

/** Those of the table's columns that the database has. */
async function presentColumns(tx: Queries, table: PgTable): Promise<Record<string, PgColumn>> {
  const present = await tx
    .select({ name: sql<string>`attname::text` })
    .from(sql`pg_attribute`)
    .where(sql`attrelid = to_regclass(${getTableName(table)})`)
  const columns = Object.entries(getTableColumns(table))
  return Object.fromEntries(columns.filter(([, column]) => present.some(({ name }) => name === column.name)))
}
