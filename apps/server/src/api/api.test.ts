import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { brotliCompressSync } from 'node:zlib'
import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import {
  API_ROOT,
  api,
  call,
  defaultPreferences,
  errors,
  headOf,
  limits,
  proveMembership,
  randomId,
  retry,
  signEntry,
} from '#protocol'
import {
  batch,
  envelope,
  eventOf,
  follow,
  instruct,
  look,
  noise,
  outcome,
  outcomesOf,
  put,
  receipt,
  reportTo,
  sealedFor,
  signIn,
  subscribe,
  through,
} from '../../test/calls.ts'
import { ORIGIN, onBothDatabases } from '../../test/harness.ts'
import { spentNonces, tables } from '../database/schema.ts'
import { exportWeb } from '../web/export.ts'
import { asCoded } from './failures.ts'
import { addressOf } from './peer.ts'

const routes = Object.entries(api)

let web: string
beforeAll(async () => {
  web = await mkdtemp(join(tmpdir(), 'nodbell-'))
  await mkdir(join(web, 'app/assets'), { recursive: true })
  const page = '<meta name="nodbell-relay" content="" />'
  for (const [name, text] of [
    ['index.html', page],
    ['assets/a.js', 'run()'],
    ['../outside', 'private'],
  ]) {
    await writeFile(join(web, 'app', name), text)
    await writeFile(join(web, 'app', `${name}.br`), brotliCompressSync(text))
  }
})
afterAll(() => rm(web, { recursive: true }))

onBothDatabases((world, isPostgres) => {
  /** An account with a row in each table, all settled. */
  async function livedIn() {
    const { phone, machine } = await world.account()
    const browser = await subscribe(world, phone)
    const [thread, mailbox] = [randomId(), randomId()]
    const event = await put(machine, { thread })
    await expect.poll(() => outcomesOf(machine, event)).toEqual(['accepted'])
    const [{ id: push }] = (await machine.call(api.readDeliveries, { id: event })).deliveries
    await phone.call(api.deleteEvent, { id: await put(machine, { urgency: 'none' }) })
    await phone.call(api.putOffer, { id: mailbox, offer: noise(540) })
    await phone.call(api.putWelcome, { id: mailbox, welcome: noise(900) })
    await batch(machine, [{ type: 'status', id: thread, status: await sealedFor(machine) }, reportTo(phone, thread)])
    await instruct(phone, machine)
    await machine.call(api.putFilePiece, { id: thread, index: 0, piece: noise(99) })
    return { phone, machine, browser, thread, mailbox, event, push }
  }

  /** A well-formed call to every route by the members of `own`, naming the rows of `target`, and what it gets if those are another's. */
  async function callsOf(own, target) {
    const { phone, machine, browser } = own
    const [roster, id] = [await phone.roster(), target.event]
    const { head, ...answer } = await sealedFor(phone, machine.self.id)
    const { head: _, ...receipt } = await sealedFor(machine)
    const { nonce } = await phone.call(api.nonce, {})
    const posing = { ...phone.self, account: target.phone.self.account, id: target.phone.self.id }
    const entry = await signEntry(posing, await target.phone.roster(), { op: 'remove', member: target.machine.self.id })
    const [first] = (await target.phone.call(api.readRoster, { after: 0 })).entries
    const link = target.machine.self.id
    const items = [
      { type: 'hold', id, holdMs: 1000 },
      { type: 'keys', id, keys: receipt.keys },
      { type: 'receipt', id, state: 'withdrawn', receipt },
      await eventOf(machine, { id, thread: target.thread }),
      { type: 'status', id: target.thread, status: receipt },
      reportTo(target.phone, target.thread),
      reportTo(phone, target.thread),
    ]
    return {
      about: [{}, 'ok'],
      createAccount: [{ invite: '0'.repeat(20), entry: first }, 'invite_unknown'],
      nonce: [{}, 'ok'],
      signIn: [
        { proof: await proveMembership(posing, await target.phone.roster(), { nonce, origin: ORIGIN }) },
        'forged',
      ],
      compareRosters: [
        { proof: await proveMembership(posing, await target.phone.roster(), { nonce, origin: ORIGIN }), entries: [] },
        'forged',
      ],
      readRoster: [{ after: 0 }, 'ok'],
      appendRoster: [{ id: posing.account, entries: [entry] }, 'forged'],
      putOffer: [{ id: target.mailbox, offer: noise(540) }, 'code_used'],
      readOffer: [{ id: target.mailbox }, 'code_used'],
      putWelcome: [{ id: target.mailbox, welcome: noise(900) }, 'code_used'],
      // Whoever knows a mailbox's id has the code, and is the newcomer.
      waitForWelcome: [{ id: own.mailbox }, 'ok'],
      readMembers: [{}, 'ok'],
      pollLink: [{ id: link, version: '1', seq: 0, seen: ['tag'], read: [id], wait: false }, 'ok'],
      putInstruction: [{ id: link, machine: link, message: id, envelope: envelope() }, 'link_offline'],
      readFilePiece: [{ id: target.thread, index: 0 }, 'unknown_file'],
      deleteFile: [{ id: target.thread }, 'ok'],
      putFilePiece: [{ id: target.thread, index: 0, piece: noise(99), event: id }, 'ok'],
      readRings: [{}, 'ok'],
      reportUse: [{ holdMs: 1000 }, 'ok'],
      readDeliveries: [{ id }, 'unknown_event'],
      readInbox: [{ known: { [id]: 'tag' }, seq: headOf(roster).seq, deletions: 0, wait: false }, 'ok'],
      readHistory: [{ before: { createdAt: 8.64e15, id } }, 'ok'],
      readBody: [{ id }, 'unknown_event'],
      putAnswer: [{ id, head, answer }, 'unknown_event'],
      dismissEvent: [{ id }, 'unknown_event'],
      deleteEvent: [{ id }, 'unknown_event'],
      sendBatch: [{ id: link, head, items }, 'ok'],
      readReports: [{ id: target.thread, read: [id] }, 'ok'],
      closeLink: [{ id: link }, 'ok'],
      deleteThread: [{ id: target.thread }, 'ok'],
      subscribe: [{ endpoint: browser.endpoint, ...browser.keys }, 'ok'],
      readPreferences: [{}, 'ok'],
      putPreferences: [{ preferences: { ...defaultPreferences, quietHours: { from: 1, to: 1 } } }, 'ok'],
      readPushStatus: [{}, 'ok'],
      testPush: [{ id: target.phone.self.id }, 'not_subscribed'],
      reportShown: [{ id: target.push }, 'ok'],
      unsubscribe: [{}, 'ok'],
      deleteAccount: [{}, 'ok'],
    }
  }

  async function rowsOf({ phone }) {
    const rows = await Promise.all(
      tables.filter((table) => table !== spentNonces).map((table) => world.db.select().from(table)),
    )
    return rows
      .flat()
      .map((row) => JSON.stringify(row))
      .filter((row) => row.includes(phone.self.account))
      .sort()
  }

  const codeOf = async (response) => [response.status, (await response.json()).error?.code]

  test("no route shows or changes another account's rows", async () => {
    const [own, target] = [await livedIn(), await livedIn()]
    const calls = await callsOf(own, target)
    expect(Object.keys(calls).toSorted()).toEqual(Object.keys(api).toSorted())
    const before = await rowsOf(target)
    const [{ preview, body, key }] = (await look(target.phone)).changed
    for (const [name, [input, expected]] of Object.entries(calls)) {
      const caller = api[name].access === 'machine' ? own.machine : own.phone
      const calling = caller.call(api[name], input)
      expect([name, await outcome(calling)]).toEqual([name, expected])
      const said = JSON.stringify(await calling.catch((error) => error.facts))
      for (const secret of [preview, body, key, target.phone.self.id, target.push]) expect(said).not.toContain(secret)
    }
    expect(await rowsOf(target)).toEqual(before)
  })

  test('every route turns away a caller with no session, or with the wrong role', async () => {
    const own = await livedIn()
    const calls = await callsOf(own, own)
    const wrongRole = { machine: await signIn(own.phone), device: await signIn(own.machine) }
    for (const [name, route] of routes.filter(([, { access }]) => access !== 'anyone')) {
      const tokens = [undefined, noise(30), ...(route.access === 'member' ? [] : [wrongRole[route.access]])]
      const results = await Promise.all(
        tokens.map((token) => outcome(call(world.relay, route, calls[name][0], { token }))),
      )
      expect([name, ...results]).toEqual([name, 'signed_out', 'signed_out', 'forbidden'].slice(0, tokens.length + 1))
    }
  })

  test('a malformed request gets a coded refusal, and never a failure of the relay', async () => {
    const own = await livedIn()
    const calls = await callsOf(own, own)
    const tokens = { machine: await signIn(own.machine), device: await signIn(own.phone) }
    const pathsOf = (value) =>
      value && typeof value === 'object'
        ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsOf(inner).map((path) => [key, ...path])])
        : []
    const odd = fc.oneof(
      fc.constantFrom(
        null,
        undefined,
        '',
        '\0',
        '\ud800',
        '__proto__',
        -1,
        0,
        0.5,
        2 ** 31 - 1,
        2 ** 31,
        8.64e15,
        1e300,
        [],
        {},
        'Mars/Olympus',
        'A'.repeat(85),
        'A'.repeat(87),
      ),
      fc.jsonValue({ maxDepth: 2 }),
      fc.string({ unit: 'binary' }),
    )
    const cases = fc.sample(fc.tuple(fc.nat(), fc.nat(), odd, fc.nat(9)), { seed: 20270102, numRuns: 900 })
    const fuzzed = routes.filter(([name]) => pathsOf(calls[name][0]).length > 0)
    const seen = new Set()
    for (const [which, where, value, manner] of cases) {
      const [name, route] = fuzzed[which % fuzzed.length]
      const input = structuredClone(calls[name][0])
      const paths = pathsOf(input)
      const path = paths[where % paths.length]
      const parent = path.slice(0, -1).reduce((inner, key) => inner[key], input)
      const old = parent[path.at(-1)]
      // Three times in ten, a string keeps its length and has one character changed.
      const cut = where % (old?.length || 1)
      parent[path.at(-1)] =
        manner < 3 && typeof old === 'string' ? old.slice(0, cut) + '\0A_'[manner] + old.slice(cut + 1) : value
      const text = JSON.stringify(input)
      const url =
        API_ROOT +
        route.path.replace(
          ':id',
          encodeURIComponent(
            JSON.stringify(input.id ?? '')
              .replace(/^"|"$/g, '')
              .replaceAll('\\u0000', '\0'),
          ),
        )
      const response = await world.app.request(url, {
        // A poll that is still well-formed would be held, so its caller has hung up already.
        signal: AbortSignal.abort(),
        method: route.method,
        headers: { authorization: `Bearer ${tokens[route.access] ?? tokens.device}` },
        body: ['POST', 'PUT'].includes(route.method)
          ? manner === 9
            ? text.slice(0, where % text.length)
            : text
          : undefined,
      })
      const [status, code] = await codeOf(response)
      expect(status, `${name} ${text.slice(0, 500)}`).toBe(code ? errors[code][0] : 200)
      expect(status).toBeLessThan(500)
      seen.add(code)
    }
    expect([...seen]).toEqual(expect.arrayContaining(['bad_request', 'forged', 'unknown_event', 'bad_subscription']))
  })

  test('a roster entry may hold text that Postgres would refuse as JSON', async () => {
    const { phone } = await world.account()
    await phone.append({
      op: 'passkey',
      credential: 'AA',
      publicKey: phone.self.keys.signKey,
      origin: 'https://a.example/\0\ud800',
    })
    expect((await look(phone)).head.seq).toBe(3)
  })

  test('another version of the API says which side is too old', async () => {
    const codes = await Promise.all(
      ['/api/v0/about', '/api/v2/about', '/api/v1/nothing'].map(async (path) => codeOf(await world.app.request(path))),
    )
    expect(codes).toEqual([
      [426, 'client_too_old'],
      [426, 'relay_too_old'],
      [404, 'not_found'],
    ])
  })

  test('an address gets its burst of calls without a session, and cannot name itself another', async () => {
    const { app } = await world.replica({ NODBELL_TRUST_PROXY: '1' })
    const from = async (list) =>
      (await app.request(`${API_ROOT}/about`, { headers: { 'x-forwarded-for': list } })).status
    for (let n = 0; n < limits.addressBurst; n++) expect(await from('192.0.2.1')).toBe(200)
    expect([await from('192.0.2.1'), await from('192.0.2.9, 192.0.2.1'), await from('192.0.2.2')]).toEqual([
      429, 429, 200,
    ])
    world.clock.advance(1000 / limits.addressPerSecond)
    expect([await from('192.0.2.1'), await from('192.0.2.1')]).toEqual([200, 429])
  })

  test('large calls without a session use up their address sooner', async () => {
    const upload = () =>
      outcome(call(world.relay, api.appendRoster, { id: randomId(), entries: Array(200).fill(noise(4096)) }))
    const results = []
    for (let n = 0; n < 16; n++) results.push(await upload())
    expect([results[0], results.at(-1)]).toEqual(['unknown_account', 'rate_limited'])
  })

  test('a member gets its burst of calls, and the rest of its account is not held up', async () => {
    const { phone, machine } = await world.account()
    const token = await signIn(machine)
    const ask = () => outcome(call(world.relay, api.readPreferences, {}, { token }))
    for (let n = 0; n < limits.callBurst; n++) expect(await ask()).toBe('forbidden')
    expect([await ask(), await outcome(look(phone))]).toEqual(['rate_limited', 'ok'])
  })

  test('only the origin of an exported app may call from a browser', async () => {
    const { app } = await world.replica({ NODBELL_WEB_ORIGIN: 'https://app.example.com' })
    const allowed = async (relay, origin, method) =>
      (await relay.request(`${API_ROOT}/inbox`, { method, headers: { origin } })).headers.get(
        'access-control-allow-origin',
      )
    for (const method of ['OPTIONS', 'POST']) {
      expect(await allowed(app, 'https://app.example.com', method)).toBe('https://app.example.com')
      expect([
        await allowed(app, 'https://other.example', method),
        await allowed(world.app, 'https://app.example.com', method),
      ]).toEqual([null, null])
    }
  })

  test('the app is served under a strict policy, compressed, with only its assets cached for good', async () => {
    const { app } = await world.replica({}, join(web, 'app'))
    const page = Object.fromEntries((await app.request('/')).headers)
    expect(page).toMatchObject({
      'cache-control': 'no-cache',
      'x-frame-options': 'DENY',
      'permissions-policy': expect.stringContaining('camera=(self)'),
    })
    expect(page['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/)
    const asset = Object.fromEntries(
      (await app.request('/assets/a.js', { headers: { 'accept-encoding': 'gzip, br' } })).headers,
    )
    expect(asset).toMatchObject({ 'content-encoding': 'br', 'cache-control': expect.stringContaining('immutable') })
    for (const path of ['/assets/gone.js', '/..%2foutside', '/%00']) {
      const { status, headers } = await app.request(path)
      expect([status, headers.get('cache-control')]).toEqual([404, 'no-store'])
    }
  })

  // The embedded database cannot be down while its relay is up.
  if (isPostgres)
    test('a relay whose database is down says so, and afterwards wakes the polls that it held', async () => {
      const { phone, machine } = await world.account()
      const other = await world.replica()
      const id = await put(machine, { urgency: 'none' })
      await world.postgres.restart(async () => {
        expect(await Promise.all([put(machine), look(phone), signIn(phone)].map(outcome))).toEqual(
          Array(3).fill('unavailable'),
        )
        expect(await codeOf(await world.app.request('/healthz'))).toEqual([503, 'unavailable'])
      })
      await expect.poll(() => outcome(look(phone))).toBe('ok')
      expect((await world.app.request('/healthz')).status).toBe(200)
      const following = follow(await retry(() => through(other.relay, phone)), await look(phone))
      await other.holding(1)
      await retry(() => receipt(machine, id, 'withdrawn'))
      expect((await following).changed).toMatchObject([{ id, state: 'withdrawn' }])
    })
})

describe('an exported app', () => {
  test('names its relay in its page and in both policies, and replaces only an earlier export', async () => {
    const target = join(web, 'copy')
    for (const relay of ['https://old.example', ORIGIN]) await exportWeb(join(web, 'app'), target, relay)
    const [page, headers] = await Promise.all(
      ['index.html', '_headers'].map((name) => readFile(join(target, name), 'utf8')),
    )
    expect(page).toContain(`<meta name="nodbell-relay" content="${ORIGIN}">`)
    for (const text of [page, headers]) expect(text).toContain(`connect-src 'self' ${ORIGIN};`)
    expect((await readdir(target)).toSorted()).toEqual(['_headers', 'assets', 'index.html'])
    for (const text of ['<h1>How I run nodbell-relay</h1>', '<meta name="nodbell-relay" content="" />']) {
      await writeFile(join(target, 'index.html'), text)
      await expect(exportWeb(join(web, 'app'), target, ORIGIN)).rejects.toThrow('holds other files')
    }
    await expect(exportWeb(join(web, 'app'), web, ORIGIN)).rejects.toThrow('holds other files')
  })
})

test("a full disk is told apart from the relay's own failure", () => {
  const failed = (code) => asCoded(new Error('query', { cause: Object.assign(new Error(), { code }) })).code
  expect(['53100', 'ENOSPC', '57P01', '42601'].map(failed)).toEqual([
    'disk_full',
    'disk_full',
    'unavailable',
    'internal',
  ])
})

test('an address is the peer unless a proxy is trusted, and a whole /64 for IPv6', () => {
  expect(addressOf('::ffff:192.0.2.1', '192.0.2.2', 0)).toBe('192.0.2.1')
  expect(addressOf('127.0.0.1', 'x, 192.0.2.2, 192.0.2.3', 2)).toBe('192.0.2.2')
  expect(addressOf('2001:db8::1:2:3:4', undefined, 1)).toBe(addressOf('2001:0DB8:0:0:9::', undefined, 0))
  expect(addressOf('2001:db8:0:1::', undefined, 0)).not.toBe(addressOf('2001:db8::', undefined, 0))
})
