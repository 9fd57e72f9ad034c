// Each limit, at it and far past it, on the built relay with a small heap. A relay that outgrows it dies, and fails every test.

import { request } from 'node:http'
import { connect } from 'node:net'
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest'
import { API_ROOT, api, call, limits, randomId } from '#protocol'
import { addMember, firstDevice, relayAt } from '../../../../test/rigs/members.ts'
import { startPushService } from '../../../../test/rigs/push-service.ts'
import { startRelay } from '../../../../test/rigs/relay.ts'
import { eventOf, look, noise, notice, outcome, put, sendItem, signIn, subscribe } from '../../test/calls.ts'

const MiB = 2 ** 20
const HEAP_MIB = 96
/** Buffers and the embedded database are outside the heap. */
const MOST_GROWTH = 200 * MiB

let relay
let push
let neighbour
let atRest

const metrics = async () =>
  (await fetch(`http://127.0.0.1:${relay.logs.match(/(?<="metricsPort":)\d+/)}/metrics`)).text()
const resident = async () => Number((await metrics()).match(/(?<=^nodbell_resident_memory_bytes )\d+/m))

async function account() {
  const phone = await firstDevice(relayAt(relay.origin), await relay.newInvite())
  return { phone, machine: await addMember(phone, 'machine') }
}

beforeAll(async () => {
  push = await startPushService()
  relay = await startRelay({
    env: {
      NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}`,
      NODBELL_METRICS_PORT: '0',
      NODBELL_TRUST_PROXY: '1',
      NODBELL_PUSH_HOSTS: push.origin,
    },
  })
  neighbour = await account()
  atRest = await resident()
})
afterEach(async () => {
  await put(neighbour.machine, notice)
  expect((await resident()) - atRest).toBeLessThan(MOST_GROWTH)
})
afterAll(() => Promise.all([relay.stop(), push.stop()]))

/** A call on a connection of its own, whose body the test writes and whose response it never reads. */
function open(method, path, headers) {
  const sending = request(`${relay.origin}${API_ROOT}${path}`, { method, headers, agent: false })
  onTestFinished(() => void sending.destroy())
  // A refusal may close the connection under an upload, before the status is read.
  const status = new Promise((resolve) =>
    sending.on('response', (response) => resolve(response.statusCode)).on('error', () => resolve('closed')),
  )
  return { sending, status }
}

const bearer = async (member) => ({ authorization: `Bearer ${await signIn(member)}` })
const tally = (results) =>
  Object.fromEntries([...new Set(results)].map((kind) => [kind, results.filter((result) => result === kind).length]))
const many = async (count, attempt) =>
  tally(await Promise.all(Array.from({ length: count }, (_, n) => outcome(attempt(n)))))
const largest = noise(limits.bodyBytes + 28)

test('the largest body and preview ring within one push, and a gigabyte is refused unread, declared or not', async () => {
  const { phone, machine } = neighbour
  const browser = await subscribe({ push }, phone)
  await put(machine, { body: largest, preview: noise(limits.previewBytes + 28) })
  expect((await browser.nextMessage()).body).toHaveLength(limits.pushWireBytes)
  expect(await outcome(put(machine, { body: `${largest}AA` }))).toBe('too_large')
  expect(await outcome(put(machine, { preview: noise(limits.previewBytes + 29) }))).toBe('bad_request')

  const headers = await bearer(machine)
  const declared = open('POST', `/links/${randomId()}/batch`, { ...headers, 'content-length': 1024 * MiB })
  declared.sending.flushHeaders()
  expect(await declared.status).toBe(413)

  const chunked = open('POST', `/links/${randomId()}/batch`, headers)
  let sent = 0
  for (let ended; !ended && sent < 1024 * MiB; sent += largest.length) {
    ended = await Promise.race([chunked.status, new Promise((done) => chunked.sending.write(largest, () => done()))])
  }
  expect(sent).toBeLessThan(128 * MiB)
})

test.each(['an account', 'callers with no session'])(
  'uploads that never end take only the share of %s',
  async (who) => {
    const anonymous = who !== 'an account'
    const headers = anonymous ? {} : await bearer((await account()).machine)
    const part = Buffer.alloc(MiB, ' ')
    const statuses = []
    for (let n = 0; n < 300; n++) {
      const [method, path] = anonymous
        ? ['POST', `/accounts/${randomId()}/entries`]
        : ['POST', `/links/${randomId()}/batch`]
      const from = { 'x-forwarded-for': `192.0.2.${n % 250}`, 'content-length': part.length + 1 }
      const { sending, status } = open(method, path, { ...headers, ...from })
      status.then((result) => statuses.push(result))
      await Promise.race([status, new Promise((done) => sending.write(part, done))])
    }
    await expect.poll(() => statuses.length).toBeGreaterThanOrEqual(300 - 17)
    expect(statuses).toContain(429)
    await signIn(neighbour.phone)
    await put(neighbour.machine, { ...notice, body: largest })
  },
)

test('a machine that sends hundreds of requests at once gets as many as may wait, and then its rate', async () => {
  const { phone, machine } = await account()
  const event = await eventOf(machine)
  const results = await many(400, () => sendItem(machine, { ...event, id: randomId() }))
  expect(Object.keys(results).toSorted()).toEqual(['ok', 'rate_limited', 'too_many_waiting'])
  expect(results.ok).toBe(limits.waitingPerMachine)
  expect(results.ok + results.too_many_waiting).toBeGreaterThanOrEqual(limits.eventBurst)
  expect((await look(phone)).open).toHaveLength(limits.waitingPerMachine)
})

test('an address that starts hundreds of pairings gets its share, and another still gets its own', async () => {
  const from = (address) => ({
    origin: relay.origin,
    transport: (sent) =>
      relayAt(relay.origin).transport({ ...sent, headers: { ...sent.headers, 'x-forwarded-for': address } }),
  })
  const offer = (address) => call(from(address), api.putOffer, { id: randomId(), offer: noise(1024) })
  // One subscriber may have a whole /48.
  const { ok, rate_limited } = await many(300, (n) => offer(`2001:db8:1:${n}::1`))
  expect(ok + rate_limited).toBe(300)
  expect(ok).toBeGreaterThanOrEqual(limits.offerBurst)
  expect(ok).toBeLessThan(limits.offerBurst + 2 * limits.offersPerMinute)
  await offer('2001:db8:2::1')
})

test('downloads that are never read take only the share of their account, until they hang up', async () => {
  const { phone, machine } = neighbour
  const id = await put(machine, { ...notice, body: largest })
  const { authorization } = await bearer(phone)
  const socket = connect(relay.port, '127.0.0.1')
  socket.write(
    `GET ${API_ROOT}/events/${id}/body HTTP/1.1\r\nhost: localhost\r\nauthorization: ${authorization}\r\n\r\n`.repeat(
      80,
    ),
  )
  const served = async () =>
    [...(await metrics()).matchAll(/route="readBody",result="\w+"} (\d+)/g)].reduce(
      (sum, [, count]) => sum + Number(count),
      0,
    )
  await expect.poll(served).toBe(80)
  const read = () => outcome(phone.call(api.readBody, { id }))
  expect(await metrics()).toContain('route="readBody",result="rate_limited"')
  socket.destroy()
  await expect.poll(read).toBe('ok')
})

test('an account that sends more than it may store stays within that, and keeps the newest', async () => {
  const { phone, machine } = await account()
  const event = await eventOf(machine, { ...notice, body: largest })
  const ids = Array.from({ length: Math.ceil(limits.accountBytes / largest.length) + 5 }, () => randomId())
  for (const id of ids) await sendItem(machine, { ...event, id })
  const row = (await relay.command(['accounts'])).stdout.split('\n').find((line) => line.startsWith(phone.self.account))
  const stored = Number(row.match(/[\d.]+(?= MiB)/)) * MiB
  expect(stored).toBeLessThanOrEqual(limits.accountBytes)
  expect(stored).toBeGreaterThan(0.95 * limits.accountBytes)
  const read = (id) => outcome(phone.call(api.readBody, { id }))
  expect([await read(ids[0]), await read(ids.at(-1))]).toEqual(['unknown_event', 'ok'])
})
