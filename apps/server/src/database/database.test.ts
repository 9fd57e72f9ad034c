import fs from 'node:fs'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { sql } from 'drizzle-orm'
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { startPostgres } from '../../../../test/rigs/postgres.ts'
import { missing } from '../../../../test/rigs/programs.ts'
import { prepareDataDir } from '../../../../test/rigs/relay.ts'
import { migrations } from '../../test/harness.ts'
import { createInvite } from '../accounts/invites.ts'
import { openEmbedded, vacuum } from './embedded.ts'
import { lockFolder } from './lock.ts'
import { openPostgres } from './postgres.ts'
import { invites } from './schema.ts'
import { cacheSecrets } from './secrets.ts'
import { openStore } from './store.ts'

let folder: string
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'nodbell-'))
})
afterEach(() => vi.restoreAllMocks())
afterAll(() => rm(folder, { recursive: true }))

describe('the embedded database', () => {
  let database
  beforeAll(async () => {
    await prepareDataDir(folder)
    database = await openEmbedded(folder, migrations)
  })
  afterAll(() => database.close())

  test('syncs each commit to the disk before it returns', async () => {
    const syncs = vi.spyOn(fs, 'fsyncSync')
    for (let commits = 1; commits <= 5; commits++) {
      await createInvite(database.queries, 0)
      expect(syncs.mock.calls.length).toBeGreaterThanOrEqual(commits)
    }
  })

  test('gives back the room of deleted rows and of its log when it vacuums', async () => {
    const client = database.queries.$client
    const sizes = `select pg_total_relation_size('invites')::int as rows,
      (pg_current_wal_lsn() - redo_lsn)::int as log from pg_control_checkpoint()`
    await client.exec(
      `insert into invites select n, 0, repeat('x', 1500) from generate_series(1, 7000) n; delete from invites`,
    )
    expect((await client.query(sizes)).rows[0].rows).toBeGreaterThan(8e6)
    await vacuum(client)
    const [{ rows, log }] = (await client.query(sizes)).rows
    expect(Math.max(rows, log)).toBeLessThan(1e6)
  })

  test('refuses more before the disk is full', () => {
    expect(database.checkSpace).not.toThrow()
    vi.spyOn(fs, 'statfsSync').mockReturnValue({ bavail: 100, bsize: 4096 })
    expect(database.checkSpace).toThrow('disk is full')
  })

  test('writes nothing once its log might not fit, and goes on reading', async () => {
    const free = (bytes) => vi.spyOn(fs, 'statfsSync').mockReturnValue({ bavail: bytes, bsize: 1 })
    const store = await openStore(database)
    free(32 * 2 ** 20)
    expect(database.checkSpace).toThrow('disk is full')
    await store.write(({ tx }) => createInvite(tx, 0))
    free(16 * 2 ** 20)
    await expect(store.write(({ tx }) => createInvite(tx, 0))).rejects.toThrow('disk is full')
    expect(await store.db.$count(invites)).toBe(1)
  })

  test.each([
    ['notes.txt', 'mine', 'not a database'],
    ['PG_VERSION', '19\n', 'not a whole database'],
  ])('leaves a folder that has only %s alone, and says what is wrong', async (name, text, message) => {
    const dataDir = await mkdtemp(join(folder, 'odd-'))
    await mkdir(join(dataDir, 'postgres'))
    await writeFile(join(dataDir, 'postgres', name), text)
    await expect(openEmbedded(dataDir, migrations)).rejects.toThrow(message)
    expect(fs.readdirSync(join(dataDir, 'postgres'))).toEqual([name])
  })

  test('leaves the files of another major version alone, and says how to move them', async () => {
    await mkdir(join(folder, 'old/postgres'), { recursive: true })
    await writeFile(join(folder, 'old/postgres/PG_VERSION'), '18\n')
    await expect(openEmbedded(join(folder, 'old'), migrations)).rejects.toThrow(/Postgres 18.*backup/)
  })
})

test.each([
  ['short', 'a'],
  ['long', 'b'.repeat(150)],
])('of starters that race for a folder with a %s path, one wins', async (_, name) => {
  const dataDir = join(folder, name)
  await mkdir(join(dataDir, 'lock'), { recursive: true })
  await writeFile(join(dataDir, 'lock/dead.sock'), '')
  const results = await Promise.allSettled([1, 2, 3].map(() => lockFolder(dataDir)))
  const winners = results.flatMap(({ value }) => value ?? [])
  expect(winners).toHaveLength(1)
  await winners[0].release()
  await (await lockFolder(dataDir)).release()
  expect(fs.readdirSync(join(dataDir, 'lock'))).toEqual([])
})

test.skipIf(missing('postgres', 'initdb'))(
  'replicas that start at once share one schema and one VAPID key, and an older relay keeps out',
  async ({ onTestFinished }) => {
    const postgres = await startPostgres()
    onTestFinished(postgres.stop)
    const url = await postgres.createDatabase()
    const replicas = await Promise.all([1, 2, 3].map(() => openPostgres(url, migrations)))
    const keys = await Promise.all(
      replicas.map(async (database) => (await cacheSecrets(await openStore(database))()).vapid.publicKey),
    )
    expect(new Set(keys).size).toBe(1)
    await replicas[0].queries.execute(
      sql`insert into drizzle.__drizzle_migrations (hash, created_at) values ('next', 9e12)`,
    )
    await expect(openPostgres(url, migrations)).rejects.toThrow('newer nodbell-relay')
    await Promise.all(replicas.map((database) => database.close()))
  },
)
