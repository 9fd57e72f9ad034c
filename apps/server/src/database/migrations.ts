import { sql } from 'drizzle-orm'
import { readMigrationFiles } from 'drizzle-orm/migrator'
import { OperatorError } from '../system/errors.ts'
import type { Reader } from './database.ts'
import { accounts } from './schema.ts'

/**
 * What a database is opened for. Only `serve` and `restore` create or migrate one. Any other command may be run in the
 * wrong place, or beside an older relay, and so leaves it as it is.
 */
export type Purpose = 'serve' | 'restore' | 'other'

export function noDatabase(where: string): OperatorError {
  return new OperatorError(
    `No relay has its data in ${where}, so nothing was done. Give this command the same NODBELL_DATA_DIR or ` +
      'DATABASE_URL as the relay. If the relay has never run, start it first.',
  )
}

/** Throws unless the database suits this relay and the purpose. `where` names it for the operator. */
export async function needsMigrating(db: Reader, folder: string, purpose: Purpose, where: string): Promise<boolean> {
  const applied = await appliedMigrations(db)
  const known = readMigrationFiles({ migrationsFolder: folder })
  if (applied.length > 0 && applied[0] !== known[0]?.folderMillis) {
    throw new OperatorError(`Another program has its tables in ${where}. Give the relay a database of its own.`)
  }
  if (applied.length > known.length) {
    throw new OperatorError('The database was last used by a newer nodbell-relay. Update this one.')
  }
  if (applied.length === 0 && purpose === 'other') throw noDatabase(where)
  // A restore is going to refuse a database that has accounts.
  if (applied.length > 0 && purpose === 'restore') return !(await hasAccounts(db))
  return purpose !== 'other'
}

/** Returns the timestamp of each applied migration, oldest first. */
export async function appliedMigrations(db: Reader): Promise<number[]> {
  const hasTable = await db.$count(sql`pg_tables`, sql`schemaname = 'drizzle' and tablename = '__drizzle_migrations'`)
  if (!hasTable) return []
  const at = sql`created_at`.mapWith(Number)
  return (await db.select({ at }).from(sql`drizzle.__drizzle_migrations`).orderBy(at)).map((row) => row.at)
}

export async function hasAccounts(db: Reader): Promise<boolean> {
  return (await db.select({ id: accounts.id }).from(accounts).limit(1)).length > 0
}
