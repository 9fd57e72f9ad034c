import type { PgDatabase, PgQueryResultHKT } from 'drizzle-orm/pg-core'

/** The database, or a transaction in it. Within a transaction use only the transaction: the embedded database has one connection. */
export type Queries = PgDatabase<PgQueryResultHKT>

/** The database outside a transaction, where nothing is written. */
export type Reader = Pick<Queries, 'select' | 'selectDistinct' | '$count'>

/** What differs between Postgres and the embedded database. */
export interface Database {
  queries: Queries
  /** Every write goes through this. */
  transaction<T>(work: (tx: Queries) => Promise<T>): Promise<T>
  /** Tells the other replicas, if and when the transaction commits. */
  notify(tx: Queries, message: string): Promise<void>
  /** `onGap` is called whenever messages may have been missed. */
  listen(onMessage: (message: string) => void, onGap: () => void): Promise<void>
  /** Throws `disk_full` where the database would not survive running out of space. */
  checkSpace(): void
  close(): Promise<void>
}

/**
 * Discourages sequential scans, since every query is written to use an index. Statements are planned once, and a plan
 * that was made while a table was small must not keep scanning it once it is large.
 */
export const plannerSettings = {
  enable_seqscan: 'off',
  enable_hashjoin: 'off',
  enable_mergejoin: 'off',
  jit: 'off',
  random_page_cost: '1.1',
}
