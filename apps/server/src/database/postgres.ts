import { sql } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/postgres-js'
import { migrate } from 'drizzle-orm/postgres-js/migrator'
import postgres, { type Sql } from 'postgres'
import { backoffMs, randomId, SECOND } from '#protocol'
import { causeOf, OperatorError } from '../system/errors.ts'
import { type Database, plannerSettings } from './database.ts'
import { needsMigrating, type Purpose } from './migrations.ts'
import { prepared } from './queries.ts'

const CHANNEL = 'nodbell'
const HEARTBEAT_CHANNEL = 'nodbell_heartbeat'
const HEARTBEAT_MS = 3 * SECOND
const DEADLINE_SECONDS = 10
const HALF_SENT_SECONDS = 4

const options = {
  connect_timeout: 5,
  backoff: (failures: number): number => backoffMs(failures, 100, SECOND) / SECOND,
  onnotice: (): void => {},
  // A pooler such as PgBouncer refuses nearly every other parameter at the start of a connection.
  connection: { application_name: 'nodbell' },
}
/** A connection that has gone silent would otherwise hold its query for many minutes. */
const deadlines = { queue_timeout: DEADLINE_SECONDS, query_timeout: DEADLINE_SECONDS, cancel_timeout: 2 }

const transactionSettings = Object.entries({
  ...plannerSettings,
  // A replica that vanishes in the middle of a transaction must not keep an account locked.
  idle_in_transaction_session_timeout: `${DEADLINE_SECONDS}s`,
})
const applySettings = `select ${transactionSettings.map(([name, value]) => `set_config('${name}', '${value}', true)`)}`

export async function openPostgres(
  url: string,
  migrationsFolder: string,
  purpose: Purpose = 'serve',
): Promise<Database> {
  await migrateAlone(url, migrationsFolder, purpose)
  const pool = postgres(url, { ...options, ...deadlines })
  const db = drizzle(pool)
  const stops: (() => Promise<void> | void)[] = [keepEndingAbandoned(pool)]
  return {
    queries: db,
    transaction: (work) =>
      db.transaction(async (tx) => {
        // Sent together with the work's first statement, which saves a round trip.
        const applying = prepared(tx.select({ done: sql`1` }).from(sql.raw(`(${applySettings}) as settings`)))
        return (await Promise.all([applying, work(tx)]))[1]
      }),
    async notify(tx, message) {
      await prepared(tx.select({ sent: sql`1` }).from(sql`pg_notify(${CHANNEL}, ${message})`))
    },
    async listen(onMessage, onGap) {
      stops.push(await listenWithHeartbeat(url, pool, onMessage, onGap))
    },
    checkSpace() {},
    async close() {
      await Promise.all([...stops.map((stop) => stop()), pool.end({ timeout: 2 })])
    },
  }
}

/**
 * A replica that vanishes while it sends a statement leaves a transaction that Postgres counts as active. None of
 * Postgres's time-outs ends that, and it would keep its accounts locked, so the replicas end it themselves.
 * Returns the function that stops this.
 */
function keepEndingAbandoned(pool: Sql): () => void {
  const end = (): Promise<unknown> => pool`
    select pg_terminate_backend(pid) from pg_stat_activity
    where datname = current_database() and usename = current_user
      and application_name = ${options.connection.application_name} and backend_xid is not null
      and state = 'active' and wait_event = 'ClientRead' and state_change < now() - make_interval(secs => ${HALF_SENT_SECONDS})`
  const timer = setInterval(() => end().catch(() => {}), HALF_SENT_SECONDS * SECOND).unref()
  return () => clearInterval(timer)
}

/**
 * After a failover, a connection may stay open but dead, which a LISTEN connection would never notice. So the relay
 * regularly notifies itself through the pool, and replaces all of its connections if the notification does not arrive.
 * Resolves to a function that stops this.
 */
async function listenWithHeartbeat(
  url: string,
  pool: Sql,
  onMessage: (message: string) => void,
  onGap: () => void,
): Promise<() => Promise<void>> {
  const replica = randomId()
  let listener = postgres(url, options)
  let hasHeard = true

  async function listen(): Promise<void> {
    await Promise.all([
      listener.listen(CHANNEL, onMessage, onGap),
      listener.listen(HEARTBEAT_CHANNEL, (sender) => {
        hasHeard ||= sender === replica
      }),
    ])
  }

  async function beat(): Promise<unknown> {
    if (hasHeard) {
      hasHeard = false
      return pool.notify(HEARTBEAT_CHANNEL, replica)
    }
    hasHeard = true
    const silent = listener
    listener = postgres(url, options)
    // The pool lets work in progress finish or reach its deadline, and opens new connections for all other work.
    return Promise.all([pool.close(), silent.end({ timeout: 0 }), listen()])
  }

  await listen()
  // Errors are ignored here, because any failure shows up as a missed heartbeat.
  const timer = setInterval(() => beat().catch(() => {}), HEARTBEAT_MS).unref()
  return () => {
    clearInterval(timer)
    return listener.end({ timeout: 0 })
  }
}

/** Replicas that start together take turns. The lock ends with the connection. */
async function migrateAlone(url: string, migrationsFolder: string, purpose: Purpose): Promise<void> {
  const client = postgres(url, { ...options, max: 1 })
  try {
    await client`select pg_advisory_lock(hashtext('nodbell migrations'))`.catch((error: Error) => {
      throw new OperatorError(
        `Cannot connect to the database (${error.message || causeOf(error)}). Check DATABASE_URL, and that Postgres runs.`,
      )
    })
    const db = drizzle(client)
    const where = `the Postgres database "${client.options.database}"`
    if (await needsMigrating(db, migrationsFolder, purpose, where)) await migrate(db, { migrationsFolder })
  } finally {
    await client.end({ timeout: 2 })
  }
}
