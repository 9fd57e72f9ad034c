import { getTableColumns, Placeholder, type SQL, type SQLWrapper, sql } from 'drizzle-orm'
import type { PgTable } from 'drizzle-orm/pg-core'
import type { Queries, Reader } from './database.ts'

interface Preparable<Result> {
  prepare(name: string): { execute(values?: Record<string, unknown>): Promise<Result> }
}

/** Runs a query as a prepared statement. Its text must not vary with its values: pass lists through the functions below. */
export function prepared<Result>(query: Preparable<Result>): Promise<Result> {
  return query.prepare('statement').execute()
}

/**
 * As `prepared`, for the queries that every poll makes. Building a query costs the relay more than running it, so this
 * one is built once, with placeholders that have these names.
 */
export function statement<Name extends string, Result>(
  names: Name[],
  build: (db: Reader, placeholders: Record<Name, Placeholder>) => Preparable<Result>,
): (db: Reader, values: Record<Name, unknown>) => Promise<Result> {
  const placeholders = Object.fromEntries(names.map((name): [string, Placeholder] => [name, sql.placeholder(name)]))
  const built = new WeakMap<Reader, ReturnType<Preparable<Result>['prepare']>>()
  return (db, values) => {
    const query = built.get(db) ?? build(db, placeholders as Record<Name, Placeholder>).prepare('statement')
    built.set(db, query)
    return query.execute(values)
  }
}

const asJson = (value: unknown): SQL => sql`${sql.param(value, { mapToDriverValue: JSON.stringify })}::text::json`

/** `column in (…)` with one parameter, however long the list. */
export function among(column: SQLWrapper, values: Iterable<string> | Placeholder): SQL {
  const list = values instanceof Placeholder ? values : [...values]
  return sql`${column} = any(array(select json_array_elements_text(${asJson(list)})))`
}

/** `(column, column) in (…)` with one parameter, however long the list. */
export function amongKeys(columns: SQLWrapper[], keys: string[][]): SQL {
  const parts = sql.raw(columns.map((_, place) => `value ->> ${place}`).join(', '))
  return sql`${columns} in (select ${parts} from json_array_elements(${asJson(keys)}))`
}

/** An SQL expression for the total size of the preceding rows, with which a page can be limited by size. */
export function bytesBefore(bytes: SQLWrapper, order: SQLWrapper): SQL.Aliased<number> {
  return sql<number>`sum(${bytes}) over (order by ${order}) - ${bytes}`.as('bytes_before')
}

/** Objects as a table named `given`, with columns such as `id text, "dueAt" bigint`. */
export function given(rows: object[], columns: string): SQL {
  return sql`json_to_recordset(${asJson(rows)}) as given(${sql.raw(columns)})`
}

/** Any number of a table's rows, for `insert(table).select(…)`. What a row leaves out is null. */
export function rowsOf<Table extends PgTable>(table: Table, rows: Table['$inferInsert'][]): SQL {
  const columns = Object.entries(getTableColumns(table)).map(([key, column]) => `"${key}" ${column.getSQLType()}`)
  return sql`select * from ${given(rows, columns.join(', '))}`
}

/** Inserts any number of rows with one statement of constant text. */
export async function insertAll<Table extends PgTable>(
  db: Queries,
  table: Table,
  rows: Table['$inferInsert'][],
): Promise<void> {
  if (rows.length > 0) await prepared(db.insert(table).select(rowsOf(table, rows)))
}
