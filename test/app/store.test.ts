// The app's store and sync, in Node on an in-memory IndexedDB, against the real relay. The test takes each step that a
// tab or the worker would, so that it can hold any response back and let others overtake it.
import 'fake-indexeddb/auto'
import { IDBFactory } from 'fake-indexeddb'
import fc from 'fast-check'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { api, headOf, isOpen, limits, NodbellError, sealStatus, threadOf } from '#protocol'
import { openDatabase } from '../../apps/web/src/device/database.ts'
import { catchUp, fillGap, storePushed } from '../../apps/web/src/store/catch-up.ts'
import { commit } from '../../apps/web/src/store/commit.ts'
import { keyOf } from '../../apps/web/src/store/conversations.ts'
import { verifyStatuses } from '../../apps/web/src/store/records.ts'
import { openStore } from '../../apps/web/src/store/store.ts'
import { pruneHistory } from '../../apps/web/src/store/upkeep.ts'
import { addMember, firstDevice, relayAt, send } from '../rigs/members.ts'
import { startRelay } from '../rigs/relay.ts'
import { sendReceipt } from '../rigs/sending.ts'

let relay
beforeAll(async () => {
  relay = await startRelay()
  vi.stubGlobal('localStorage', {
    getItem: () => null,
    removeItem(key) {
      delete this[key]
    },
  })
})
afterAll(() => relay.stop())

const kinds = {
  prompt: { request: false, urgency: 'none', body: { subject: { kind: 'working', prompt: 'Go on' } } },
  news: { request: false, urgency: 'normal', body: { subject: { kind: 'message', text: 'Built' } } },
  urgent: { request: false, urgency: 'high', body: { subject: { kind: 'message', text: 'Disk full' } } },
  request: {},
}

/** A new account, with a phone whose two tabs and worker share an empty database. */
async function openScene() {
  globalThis.indexedDB = new IDBFactory()
  const connection = await firstDevice(relayAt(relay.origin), await relay.newInvite())
  const machines = [await addMember(connection, 'machine'), await addMember(connection, 'machine')]
  const phone = { ...connection, database: await openDatabase() }
  const tabs = [await openStore(phone), await openStore(phone)]
  const sent = []
  const pushes = []
  const held = []
  let statusesSent = 0
  const pick = (list, index) => list[index % list.length]

  /** The phone, except that each response passes through `onResponse` first. */
  const through = (onResponse) => ({ ...phone, call: (...args) => phone.call(...args).then(onResponse) })
  const read = (device, what) => (what === 'inbox' ? catchUp(device, false) : fillGap(device))

  const steps = {
    async send({ kind, count, index, isPushed }) {
      const machine = pick(machines, index)
      const sender = (await phone.roster()).members.find(({ id }) => id === machine.self.id)
      const sending = Array.from({ length: count }, (_, n) =>
        send(machine, { ...kinds[kind], conversation: `${(index + n) % 3}` }).catch((error) => {
          if (!['rate_limited', 'too_many_waiting'].includes(error.code)) throw error
        }),
      )
      for (const { draft, preview, contentKey } of (await Promise.all(sending)).filter(Boolean)) {
        sent.push({ id: draft.id, machine, request: draft.request })
        if (isPushed && kind !== 'prompt') pushes.push({ id: draft.id, machine: sender, preview, contentKey })
      }
    },
    async status({ index, count }) {
      const machine = pick(machines, index)
      const conversation = await threadOf(machine.self, `${count % 3}`)
      const at = ++statusesSent
      const status = { conversation, link: machine.self.id, at, state: 'idle', since: at, context: {}, saysAs: 'user' }
      const whole = { ...status, can: [], restrictions: [], blocked: [], messages: [] }
      await machine.atHead(async (roster) => {
        const items = [{ type: 'status', id: conversation, status: await sealStatus(machine.self, roster, whole) }]
        await machine.call(api.sendBatch, { id: machine.self.id, head: headOf(roster), items })
      })
    },
    async push() {
      for (const event of pushes.splice(0)) await storePushed(phone.database, event)
    },
    async withdraw({ index, count }) {
      const requests = sent.filter(({ request }) => request)
      for (const { id, machine } of requests.slice(index % (requests.length || 1)).slice(0, count))
        await sendReceipt(machine, id, { state: 'withdrawn', reason: 'terminal' }).catch(unlessDeleted)
    },
    async deleteElsewhere({ index }) {
      if (sent.length > 0) await connection.call(api.deleteEvent, { id: pick(sent, index).id }).catch(unlessDeleted)
    },
    async deleteHere({ index }) {
      const tab = pick(tabs, index)
      const conversation = pick(tab.conversations.value, index)
      if (conversation) await tab.deleteConversation(conversation)
    },
    async read({ what, index }) {
      await read(phone, what)
      await pick(tabs, index).refresh()
    },
    /** The page is suspended with a response in its hands. */
    sleep: ({ what }) =>
      new Promise((isAsleep) => {
        let wake
        const woken = new Promise((resolve) => {
          wake = resolve
        })
        const device = through(async (response) => {
          isAsleep()
          await woken
          return response
        })
        const reading = read(device, what).finally(isAsleep)
        held.push(() => Promise.all([wake(), reading]))
      }),
    wake: () => held.shift()?.(),
    outage: ({ what }) =>
      read(
        through(() => Promise.reject(new NodbellError('unreachable'))),
        what,
      ).catch(() => {}),
    async reload({ index }) {
      tabs[index % 2] = await openStore(phone)
    },
  }

  async function settle() {
    while (held.length > 0) await steps.wake()
    await steps.push()
    while ((await catchUp(phone, false)) !== 'nothing' || (await fillGap(phone)));
    await Promise.all(tabs.map((tab) => tab.refresh()))
  }

  async function relayHistory() {
    const events = []
    for (let before = { createdAt: 8e15, id: connection.self.id }; before; ) {
      const page = (await connection.call(api.readHistory, { before })).events
      events.push(...page)
      before = page.length === limits.pageEvents && { createdAt: page.at(-1).createdAt, id: page.at(-1).id }
    }
    return events
  }

  async function expectWhole() {
    await settle()
    const lines = (events) => events.map(({ id, state, createdAt }) => `${id} ${state} ${createdAt}`).sort()
    const [history, stored] = [await relayHistory(), await phone.database.getAll('events')]
    expect(lines(stored)).toEqual(lines(history))
    const fresh = await openStore(phone)
    const whole = { known: {}, seq: 0, deletions: 0, statusCursor: 0, wait: false }
    const statuses = (await verifyStatuses(phone, (await connection.call(api.readInbox, whole)).statuses))
      .filter(({ status }) => status)
      .map(({ place, status }) => [keyOf(place), status.at])
    const shown = fresh.conversations.value.flatMap(({ key, status }) => (status ? [[key, status.at]] : []))
    expect(Object.fromEntries(shown)).toEqual(Object.fromEntries(statuses))
    const conversations = new Set([
      ...stored.map(({ machine, preview }) => keyOf({ machine, thread: preview.thread })),
      ...statuses.map(([key]) => key),
    ])
    const byKey = (store) =>
      Object.fromEntries(store.conversations.value.map((one) => [one.key, [one.latest, one.status]]))
    expect(new Set(Object.keys(byKey(fresh)))).toEqual(conversations)
    for (const tab of tabs) {
      expect(lines(tab.waiting.value)).toEqual(lines(history.filter(({ state }) => isOpen(state))))
      expect(byKey(tab)).toEqual(byKey(fresh))
    }
    return stored.length
  }

  return { phone, machines, steps, settle, expectWhole }
}

function unlessDeleted(error) {
  if (!['unknown_event', 'event_deleted'].includes(error.code)) throw error
}

test('history is whole after a page of it came by push while the app slept', async () => {
  const { steps, expectWhole } = await openScene()
  await steps.read({ what: 'inbox', index: 0 })
  await steps.send({ kind: 'prompt', count: 5, index: 0 })
  await steps.send({ kind: 'news', count: 120, index: 0, isPushed: true })
  await steps.push()
  expect(await expectWhole()).toBe(125)
})

test('what lies under more than a page of open events is fetched', async () => {
  const { steps, expectWhole } = await openScene()
  await steps.read({ what: 'inbox', index: 0 })
  await steps.send({ kind: 'prompt', count: 30, index: 0 })
  await steps.send({ kind: 'urgent', count: 105, index: 1 })
  expect(await expectWhole()).toBe(135)
})

test('a response that slept through a newer one does not reopen a request, or bring back a deleted event', async () => {
  const { phone, steps } = await openScene()
  await steps.send({ kind: 'urgent', count: 2, index: 0, isPushed: true })
  await steps.sleep({ what: 'inbox' })
  await steps.read({ what: 'inbox', index: 0 })
  const [first] = await phone.database.getAll('events')
  await phone.call(api.dismissEvent, { id: first.id })
  await steps.read({ what: 'inbox', index: 0 })
  await steps.wake()
  expect((await phone.database.get('events', first.id)).state).toBe('noted')

  await phone.call(api.deleteEvent, { id: first.id })
  await steps.read({ what: 'inbox', index: 0 })
  await steps.push()
  expect(await phone.database.count('events')).toBe(1)
})

test('a request still waits if its link came back just before it was dismissed', async () => {
  const { phone, machines, settle } = await openScene()
  const [machine] = machines
  const { id } = (await send(machine, {})).draft
  await machine.call(api.closeLink, { id: machine.self.id })
  await settle()
  const store = await openStore(phone)
  const unreachable = store.events.value.get(id)
  await send(machine, kinds.prompt)
  await settle()
  await store.dismiss(unreachable)
  await settle()
  expect([unreachable.reachable, store.waiting.value.map((event) => event.id)]).toEqual([false, [id]])
})

test('the draft of an event that was deleted while no page was open is erased too', async () => {
  const { phone, machines, settle } = await openScene()
  const [kept, deleted] = [(await send(machines[0], {})).draft.id, (await send(machines[0], {})).draft.id]
  await settle()
  for (const id of [kept, deleted]) localStorage[`draft ${id}`] = '{"text":"Not on a Friday"}'
  await phone.call(api.deleteEvent, { id: deleted })
  await catchUp(phone, false)
  await pruneHistory(phone.database)
  expect([kept, deleted].map((id) => `draft ${id}` in localStorage)).toEqual([true, false])
})

test("old history is erased only when both the relay's time and the signed time say that it is old", async () => {
  const { phone, machines, settle } = await openScene()
  const longAgo = Date.now() - 2 * limits.historyMs
  const ids = []
  for (const at of [longAgo, Date.now(), longAgo]) ids.push((await send(machines[0], { ...kinds.prompt, at })).draft.id)
  await settle()
  await commit(phone.database, (writer) =>
    Promise.all(ids.slice(0, 2).map((id) => writer.changeEvent(id, (event) => ({ ...event, createdAt: longAgo })))),
  )
  await pruneHistory(phone.database)
  expect(await phone.database.getAllKeys('events')).toEqual(ids.slice(1).sort())
})

test("after any mix of events, pushes, sleeps, reloads, deletions and outages, the app's history is the relay's", async () => {
  const step = fc.record({
    name: fc.constantFrom(
      ...['send', 'send', 'send', 'read', 'read', 'sleep', 'wake', 'push'],
      ...['withdraw', 'deleteElsewhere', 'deleteHere', 'outage', 'reload', 'status', 'status'],
    ),
    kind: fc.constantFrom(...Object.keys(kinds)),
    count: fc.constantFrom(1, 1, 2, 5, 28, 53),
    what: fc.constantFrom('inbox', 'inbox', 'history'),
    index: fc.nat(200),
    isPushed: fc.boolean(),
  })
  const holds = fc.asyncProperty(fc.array(step, { minLength: 22, maxLength: 22 }), async (plan) => {
    const { steps, expectWhole } = await openScene()
    for (const next of plan) await steps[next.name](next)
    await expectWhole()
  })
  await fc.assert(holds, { seed: 12, numRuns: 10, endOnFailure: true })
}, 180_000)
