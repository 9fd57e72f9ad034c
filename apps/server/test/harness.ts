// Runs a suite on the embedded database and on real Postgres. Each test gets empty tables and a relay of its own, with no socket.
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect } from 'vitest'
import type { Connection, Relay } from '#protocol'
import { addMember, firstDevice } from '../../../test/rigs/members.ts'
import { type Postgres, startPostgres } from '../../../test/rigs/postgres.ts'
import { missing, repository } from '../../../test/rigs/programs.ts'
import { type PushService, startPushService } from '../../../test/rigs/push-service.ts'
import { prepareDataDir } from '../../../test/rigs/relay.ts'
import { createInvite } from '../src/accounts/invites.ts'
import type { Database, Queries } from '../src/database/database.ts'
import { openEmbedded } from '../src/database/embedded.ts'
import { openPostgres } from '../src/database/postgres.ts'
import { tables } from '../src/database/schema.ts'
import { openStore, type Store } from '../src/database/store.ts'
import { httpSender } from '../src/push/sender.ts'
import { startRelay } from '../src/relay.ts'
import { jsonLog } from '../src/system/log.ts'
import { readSettings } from '../src/system/settings.ts'
import { createTestClock, type TestClock } from './clock.ts'

export const ORIGIN = 'https://bell.example.com'
export const migrations = join(repository, 'drizzle')

export type Replica = ReturnType<typeof startRelay> & {
  store: Store
  /** What members are given to reach it. */
  relay: Relay
  /** Resolves once exactly this many polls are held. */
  holding(polls: number): Promise<void>
}

export type World = Replica & {
  db: Queries
  clock: TestClock
  push: PushService
  logs: string[]
  /** A further relay on the same database. On Postgres it has its own connections, and hears only what is notified. */
  replica(env?: NodeJS.ProcessEnv, web?: string): Promise<Replica>
  furtherPushService(): Promise<PushService>
  invite(): Promise<string>
  /** A new account with one device and one machine. */
  account(relay?: Relay): Promise<{ phone: Connection; machine: Connection }>
  /** Only on Postgres. */
  postgres: Postgres
}

interface Site {
  database: Database
  connectAgain?(): Promise<Database>
  postgres?: Postgres
  remove(): Promise<void>
}

const sites = {
  async 'the embedded database'(): Promise<Site> {
    const folder = await mkdtemp(join(tmpdir(), 'nodbell-'))
    await prepareDataDir(folder)
    return { database: await openEmbedded(folder, migrations), remove: () => rm(folder, { recursive: true }) }
  },
  async Postgres(): Promise<Site> {
    const postgres = await startPostgres()
    const url = await postgres.createDatabase()
    const connectAgain = (): Promise<Database> => openPostgres(url, migrations)
    return { database: await connectAgain(), connectAgain, postgres, remove: postgres.stop }
  },
}

export function onBothDatabases(suite: (world: World, isPostgres: boolean) => void): void {
  for (const [name, open] of Object.entries(sites)) {
    describe.skipIf(name === 'Postgres' && missing('postgres', 'initdb'))(`on ${name}`, () => {
      const world = {} as World
      const cleanUps: (() => Promise<void>)[] = []
      let site: Site

      beforeAll(async () => {
        site = await open()
      })
      beforeEach(async () => {
        for (const table of tables.toReversed()) await site.database.queries.delete(table)
        Object.assign(world, await createWorld(site, cleanUps))
      })
      afterEach(async () => {
        for (const cleanUp of cleanUps.splice(0)) await cleanUp()
        expect(world.logs.filter((line) => /"code":"internal"|"cause":"(2|42)|TypeError/.test(line))).toEqual([])
      })
      afterAll(async () => {
        await site.database.close()
        await site.remove()
      })
      suite(world, name === 'Postgres')
    })
  }
}

async function createWorld(site: Site, cleanUps: (() => Promise<void>)[]): Promise<World> {
  const clock = createTestClock()
  const push = await furtherPushService()
  const logs: string[] = []

  async function furtherPushService(): Promise<PushService> {
    const service = await startPushService()
    // Before the relays, which wait for their sends.
    cleanUps.unshift(service.stop)
    return service
  }

  function start(store: Store, env: NodeJS.ProcessEnv = {}, web = ''): Replica {
    const settings = readSettings({ NODBELL_PUBLIC_URL: ORIGIN, NODBELL_PUSH_HOSTS: push.origin, ...env })
    const log = jsonLog((line) => logs.push(line))
    const started = startRelay({ settings, store, clock, log, sendPush: httpSender(clock), web })
    cleanUps.push(started.stop)
    const transport: Relay['transport'] = async ({ url, method, headers, body, signal }) => {
      const response = await started.app.request(url, { method, headers, body, signal })
      return { status: response.status, body: await response.text() }
    }
    const holding = (polls: number): Promise<void> =>
      expect.poll(started.metrics.render, { interval: 5 }).toContain(`nodbell_polls ${polls}\n`)
    return { ...started, store, holding, relay: { origin: ORIGIN, transport } }
  }

  const first = start(await openStore(site.database))
  const db = site.database.queries
  const invite = (): Promise<string> => createInvite(db, clock.now())
  return {
    ...first,
    db,
    clock,
    push,
    logs,
    furtherPushService,
    invite,
    postgres: site.postgres as Postgres,
    async replica(env, web) {
      const database = await site.connectAgain?.()
      const replica = start(database ? await openStore(database) : first.store, env, web)
      if (database) cleanUps.push(database.close)
      return replica
    },
    async account(relay = first.relay) {
      const phone = await firstDevice(relay, await invite())
      return { phone, machine: await addMember(phone, 'machine') }
    },
  }
}
