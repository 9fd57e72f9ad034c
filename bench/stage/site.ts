// A database with the relays on it.
import { join } from 'node:path'
import { PGlite } from '@electric-sql/pglite'
import { drizzle } from 'drizzle-orm/postgres-js'
import connect, { type Sql } from 'postgres'
import { createInvite } from '../../apps/server/src/accounts/invites.ts'
import { startPostgres } from '../../test/rigs/postgres.ts'
import { type RelayOptions, type RunningRelay, startRelay } from '../../test/rigs/relay.ts'
import { parentOf } from '../measure/usage.ts'
import type { Stage } from './stage.ts'

export type Site = {
  relay: RunningRelay
  /** Much quicker than the relay's own command, for those who need hundreds. */
  invite(): Promise<string>
  /** Runs SQL behind the relay's back. */
  execute(statements: string): Promise<unknown>
}

export type PostgresSite = Site & {
  url: string
  sql: Sql
  postgresPid: number
  addReplica(env?: RelayOptions['env']): Promise<RunningRelay>
}

/** Each account comes from an address of its own, as it would in life, so that the limits on one address stay in force. */
const behindProxy = { NODBELL_TRUST_PROXY: '1' }

export async function startSite(stage: Stage, settings: RelayOptions['env'] = {}): Promise<PostgresSite> {
  const url = await (await stage.own(startPostgres())).createDatabase()
  const addReplica: PostgresSite['addReplica'] = (env) =>
    stage.own(startRelay({ env: { DATABASE_URL: url, ...behindProxy, ...settings, ...env } }))
  const sql = connect(url, { max: 1, onnotice: () => {} })
  await stage.own({ stop: () => sql.end() })
  const [backend] = await sql`select pg_backend_pid() as pid`
  const db = drizzle(sql)
  return {
    relay: await addReplica(),
    invite: () => createInvite(db, Date.now()),
    execute: (statements) => sql.unsafe(statements),
    url,
    sql,
    postgresPid: parentOf(backend?.pid),
    addReplica,
  }
}

export async function startEmbeddedSite(stage: Stage, settings: RelayOptions['env'] = {}): Promise<Site> {
  const relay = await stage.own(startRelay({ env: { ...behindProxy, ...settings } }))
  return {
    relay,
    invite: relay.newInvite,
    async execute(statements) {
      await relay.kill()
      const database = await PGlite.create(join(relay.dataDir, 'postgres'))
      await database.exec(statements).finally(() => database.close())
      await relay.restart()
    },
  }
}
