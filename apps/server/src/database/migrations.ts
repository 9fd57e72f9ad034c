import { sql } from 'drizzle-orm'
import { readMigrationFiles } from 'drizzle-orm/migrator'
import { OperatorError } from '../system/errors.ts'
import type { Queries } from './database.ts'

/** An older relay must not write to tables that it does not understand. */
export async function refuseNewerSchema(db: Queries, migrationsFolder: string): Promise<void> {
  const [applied] = await db.select({ count: sql<number>`count(*)::int` }).from(sql`drizzle.__drizzle_migrations`)
  if ((applied?.count ?? 0) > readMigrationFiles({ migrationsFolder }).length) {
    throw new OperatorError('The database was last used by a newer nodbell-relay. Update this one.')
  }
}
