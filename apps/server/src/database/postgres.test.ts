// The built relay on a Postgres server that is not at its best.
import { connect as connectTcp } from 'node:net'
import { join } from 'node:path'
import connect from 'postgres'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { retry } from '#protocol'
import { startBalancer } from '../../../../test/rigs/balancer.ts'
import { addMember, firstDevice, relayAt } from '../../../../test/rigs/members.ts'
import { startPostgres } from '../../../../test/rigs/postgres.ts'
import { missing } from '../../../../test/rigs/programs.ts'
import { startPushService } from '../../../../test/rigs/push-service.ts'
import { builtRelay, startRelay } from '../../../../test/rigs/relay.ts'
import { createSandbox } from '../../../../test/rigs/sandbox.ts'
import { eventOf, look, nextPush, poll, put, reply, sendItem, subscribe, through } from '../../test/calls.ts'

describe.skipIf(missing('postgres', 'initdb'))('on Postgres, a relay', () => {
  let postgres
  let push
  beforeAll(async () => {
    ;[postgres, push] = [await startPostgres(), await startPushService()]
  })
  afterAll(() => Promise.all([postgres.stop(), push.stop()]))

  async function start(DATABASE_URL) {
    const relay = await startRelay({ env: { DATABASE_URL, NODBELL_PUSH_HOSTS: push.origin } })
    onTestFinished(relay.stop)
    return { ...relay, health: async () => (await fetch(`${relay.origin}/healthz`)).status }
  }
  async function accountAt(relay) {
    const phone = await firstDevice(relayAt(relay.origin), relay.invite)
    return { phone, machine: await addMember(phone, 'machine'), browser: await subscribe({ push }, phone) }
  }
  function administer(url) {
    const sql = connect(url, { onnotice() {} })
    onTestFinished(() => sql.end())
    return sql
  }
  /** An answer that is given at another replica reaches a poll here well before that poll's turn ends. */
  async function expectToHear(other, { phone, machine }, id) {
    const waiting = poll(machine, {}, AbortSignal.timeout(15_000))
    await reply(await through(relayAt(other.origin), phone), machine, id)
    expect((await waiting).answers).toMatchObject([{ id }])
  }

  test('whose connections all go silent says so, and within seconds stores, pushes and listens again', async () => {
    const url = new URL(await postgres.createDatabase())
    const [other, network] = [await start(url.href), await startBalancer([Number(url.port)])]
    onTestFinished(network.stop)
    url.port = `${network.port}`
    const relay = await start(url.href)
    const account = await accountAt(relay)
    const { phone, machine, browser } = account
    // Fills the pool, so that there is no end of dead connections to try.
    await Promise.all(Array.from({ length: 20 }, () => poll(machine, { wait: false })))

    network.silence()
    const event = await eventOf(machine)
    const sending = retry(() => sendItem(machine, event), AbortSignal.timeout(35_000))
    expect(await relay.health()).toBe(503)
    await sending
    expect(await nextPush(browser)).toMatchObject({ id: event.id })
    await expect.poll(relay.health, { timeout: 20_000 }).toBe(200)
    await expectToHear(other, account, event.id)
    expect((await look(phone)).open).toEqual([event.id])
  }, 90_000)

  test('frees an account that a vanished replica had locked in the middle of a statement', async () => {
    const url = new URL(await postgres.createDatabase())
    const [relay, sql] = [await start(url.href), administer(url.href)]
    const { phone, machine } = await accountAt(relay)
    // No driver leaves a statement half sent on request, so these are the messages of Postgres's own protocol.
    const vanished = connectTcp(Number(url.port), url.hostname).on('error', () => {})
    onTestFinished(() => vanished.destroy())
    for (const [type, body] of [
      ['', `\0\x03\0\0user\0${url.username}\0database\0${url.pathname.slice(1)}\0application_name\0nodbell\0\0`],
      ['Q', "begin; set idle_in_transaction_session_timeout = '1s'; select from accounts for update\0"],
      ['P', '\0select 1\0\0\0'],
    ])
      vanished.write(Buffer.concat([Buffer.from(type), Buffer.of(0, 0, 0, body.length + 4), Buffer.from(body)]))
    await expect.poll(() => sql`select from pg_stat_activity where query = 'select 1'`).toHaveLength(1)

    const event = await eventOf(machine)
    await retry(() => sendItem(machine, event), AbortSignal.timeout(30_000))
    expect((await look(phone)).open).toEqual([event.id])
  })

  test('refuses a batch whose account stays locked, so that it cannot be stored after a newer one', async () => {
    const url = await postgres.createDatabase()
    const { machine } = await accountAt(await start(url))
    await administer(url).begin(async (tx) => {
      await tx`select from accounts for update`
      await expect(put(machine)).rejects.toMatchObject({ code: 'unavailable' })
    })
  })

  test('is not healthy while it cannot write, though it can read', async () => {
    const url = await postgres.createDatabase()
    const [relay, sql] = [await start(url), administer(url)]
    await sql.begin(async (tx) => {
      await tx`lock table deliveries in exclusive mode`
      expect(await relay.health()).toBe(503)
    })
    await expect.poll(relay.health).toBe(200)
  })

  test.skipIf(missing('pgbouncer'))('works behind PgBouncer in session mode', async () => {
    const url = await postgres.behindPooler(await postgres.createDatabase())
    const [relay, other] = [await start(url), await start(url)]
    const account = await accountAt(relay)
    const id = await put(account.machine)
    expect(await nextPush(account.browser)).toMatchObject({ id })
    await expectToHear(other, account, id)
    expect((await relay.command(['accounts'])).stdout).toContain(account.phone.self.account)
  })

  test("says in words what is wrong with a database, and leaves one that is not the relay's alone", async () => {
    const sandbox = await createSandbox()
    onTestFinished(sandbox.stop)
    const url = await postgres.createDatabase('shop')
    const sql = administer(url)
    const errorOf = async (args, DATABASE_URL = url) =>
      (await sandbox.run(process.execPath, [builtRelay, ...args], { env: { DATABASE_URL, PORT: '0' } })).stderr

    expect(await errorOf(['backup', join(sandbox.dir, 'backup')])).toContain(
      'No relay has its data in the Postgres database "shop"',
    )
    expect(await sql`select from pg_tables where schemaname in ('public', 'drizzle')`).toHaveLength(0)
    await sql`create user guest`
    expect(await errorOf(['serve'], url.replace('nodbell@', 'guest@'))).toMatch(
      /said "permission denied.*Check DATABASE_URL/,
    )

    await sql`create schema drizzle`
    await sql`create table drizzle.__drizzle_migrations as select 9e12::bigint as created_at`
    for (const args of [['serve'], ['restore', '-']])
      expect(await errorOf(args)).toContain('Another program has its tables')
  })
})
