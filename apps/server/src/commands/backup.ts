// A backup is gzipped JSON, one value a line: a header, rows in batches, and an end mark. It reads the same into either database.

import { createInterface } from 'node:readline'
import { pipeline, Readable, type Writable } from 'node:stream'
import { pipeline as pipeAll } from 'node:stream/promises'
import { constants, createGunzip, createGzip } from 'node:zlib'
import { getTableColumns, getTableName, sql } from 'drizzle-orm'
import { getTableConfig, type PgTable } from 'drizzle-orm/pg-core'
import * as v from 'valibot'
import { hasAccounts } from '../accounts/queries.ts'
import type { Queries } from '../database/database.ts'
import { prepared, rowsOf } from '../database/queries.ts'
import { accounts, deliveries, envelopes, events, filePieces, tables } from '../database/schema.ts'
import type { Store } from '../database/store.ts'
import { causeOf, OperatorError } from '../system/errors.ts'
import { jobTopics } from '../waiting/hints.ts'

const FORMAT = 'nodbell-backup'
/** Goes up with every migration that changes a table. */
const VERSION = 2
/** Earlier backups have these too. Their rows were of use for a minute at most. */
const FORMER_TABLES = ['leases']

const Header = v.object({ format: v.literal(FORMAT), version: v.number() })
const Line = v.union([
  v.object({ table: v.string(), rows: v.array(v.record(v.string(), v.unknown())) }),
  v.object({ end: v.number() }),
])

/** Writes the database as it is at one moment. */
export function writeBackup(db: Queries, output: Writable): Promise<void> {
  async function* lines(tx: Queries): AsyncGenerator<string> {
    let count = 0
    yield `${JSON.stringify({ format: FORMAT, version: VERSION })}\n`
    for (const table of tables.filter((one) => one !== envelopes)) {
      for await (const rows of pagesOf(tx, table)) {
        count += rows.length
        yield `${JSON.stringify({ table: getTableName(table), rows })}\n`
      }
    }
    yield `${JSON.stringify({ end: count })}\n`
  }
  // Nearly all of it is ciphertext in base64, where a search for repeats finds nothing.
  const gzip = createGzip({ strategy: constants.Z_HUFFMAN_ONLY })
  return db.transaction((tx) => pipeAll(Readable.from(lines(tx), { objectMode: false }), gzip, output), {
    isolationLevel: 'repeatable read',
    accessMode: 'read only',
  })
}

async function* pagesOf(tx: Queries, table: PgTable): AsyncGenerator<Record<string, unknown>[]> {
  const keyNames = getTableConfig(table).primaryKeys[0]?.columns.map(({ name }) => name) ?? []
  const key = Object.entries(getTableColumns(table)).filter(
    ([, { name, primary }]) => primary || keyNames.includes(name),
  )
  const columns = key.map(([, column]) => column)
  // An event may take over a megabyte.
  const size = table === events || table === filePieces ? 32 : 500
  for (let last: Record<string, unknown> | undefined; ; ) {
    const after = last && sql`${columns} > ${key.map(([name]) => last?.[name])}`
    const rows = await tx
      .select()
      .from(table)
      .where(after)
      .orderBy(...columns)
      .limit(size)
    if (rows.length === 0) return
    yield rows
    last = rows.at(-1)
  }
}

/** All of the backup or none of it, into a database that has no account. Resolves to the number of accounts. */
export function restoreBackup(store: Store, input: Readable): Promise<number> {
  return store.write(async ({ tx, hint }) => {
    await tx.execute(sql`lock table ${accounts} in exclusive mode`)
    if (await hasAccounts(tx)) {
      throw new OperatorError(
        'This database has accounts, so nothing was restored. Restore into a new database or data folder.',
      )
    }
    for (const table of tables.toReversed()) await tx.delete(table)
    try {
      await load(tx, input)
    } catch (error) {
      // From zlib, from the parsers, or from Postgres's classes for bad data and broken constraints.
      const isDamage = /^(Z_|2[23])/.test(causeOf(error) ?? '') || error instanceof SyntaxError || v.isValiError(error)
      throw isDamage ? damaged() : error
    }
    await tx.update(accounts).set({ restoredAt: Date.now() })
    for (const topic of ['secrets', ...jobTopics] as const) hint(topic)
    return tx.$count(accounts)
  })
}

async function load(tx: Queries, input: Readable): Promise<void> {
  let count: number | undefined
  let complete = false
  for await (const text of createInterface({ input: pipeline(input, createGunzip(), () => {}) })) {
    if (count === undefined) {
      const { version } = v.parse(Header, JSON.parse(text))
      if (version > VERSION)
        throw new OperatorError(`This backup has format ${version}, which needs a newer nodbell-relay.`)
      count = 0
      continue
    }
    const line = v.parse(Line, JSON.parse(text))
    complete = 'end' in line && line.end === count
    if ('end' in line) continue
    const table = tables.find((candidate) => getTableName(candidate) === line.table)
    if (table) await insertRows(tx, table, line.rows)
    else if (!FORMER_TABLES.includes(line.table)) throw damaged()
    count += line.rows.length
  }
  if (!complete) throw damaged()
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
  // Before deliveries had a foreign key, a reminder could outlive its event.
  const hasItsEvent = sql`event is null or exists (select from ${events} where account = given.account and id = given.event)`
  await prepared(tx.insert(table).select(table === deliveries ? sql`${all} where ${hasItsEvent}` : all))
}

function damaged(): OperatorError {
  return new OperatorError(
    'This is not a whole nodbell backup, so nothing was restored. Check the file, or use another.',
  )
}
