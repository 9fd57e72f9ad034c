import { sql } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/postgres-js'
import { migrate } from 'drizzle-orm/postgres-js/migrator'
import postgres from 'postgres'
import { causeOf, OperatorError } from '../system/errors.ts'
import { type Database, plannerSettings } from './database.ts'
import { refuseNewerSchema } from './migrations.ts'
import { prepared } from './queries.ts'

const CHANNEL = 'nodbell'
const options = { connect_timeout: 5, onnotice: (): void => {} }

export async function openPostgres(url: string, migrationsFolder: string): Promise<Database> {
  await migrateAlone(url, migrationsFolder)
  const client = postgres(url, {
    ...options,
    backoff: (retries) => Math.min(retries / 10, 1),
    // A replica that vanishes in mid-transaction must not keep an account locked.
    connection: { application_name: 'nodbell', idle_in_transaction_session_timeout: 60_000, ...plannerSettings },
  })
  return {
    queries: drizzle(client),
    async notify(tx, message) {
      await prepared(tx.select({ sent: sql`1` }).from(sql`pg_notify(${CHANNEL}, ${message})`))
    },
    async listen(onMessage, onGap) {
      await client.listen(CHANNEL, onMessage, onGap)
    },
    checkSpace() {},
    close: () => client.end({ timeout: 2 }),
  }
}

/** Replicas that start together take turns. The lock ends with the connection. */
async function migrateAlone(url: string, migrationsFolder: string): Promise<void> {
  const client = postgres(url, { ...options, max: 1 })
  try {
    await client`select pg_advisory_lock(hashtext('nodbell migrations'))`.catch((error: Error) => {
      throw new OperatorError(
        `Cannot connect to the database (${error.message || causeOf(error)}). Check DATABASE_URL, and that Postgres runs.`,
      )
    })
    const db = drizzle(client)
    await migrate(db, { migrationsFolder })
    await refuseNewerSchema(db, migrationsFolder)
  } finally {
    await client.end({ timeout: 2 })
  }
}
