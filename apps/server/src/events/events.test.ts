import { eq } from 'drizzle-orm'
import { describe, expect, test } from 'vitest'
import { api, limits, prepareEvent, randomId, sealEvent, unsealAnswer } from '#protocol'
import { addMember, answer, draftOf } from '../../../../test/rigs/members.ts'
import { sendReceipt } from '../../../../test/rigs/sending.ts'
import {
  eventOf,
  follow,
  look,
  noise,
  notice,
  outcome,
  outcomesOf,
  poll,
  put,
  receipt,
  recordOf,
  reply,
  sealedFor,
  sendItem,
  stateOf,
  through,
  wait,
} from '../../test/calls.ts'
import { onBothDatabases } from '../../test/harness.ts'
import { accounts, deliveries, events } from '../database/schema.ts'

onBothDatabases((world) => {
  describe('a request', () => {
    test('goes from waiting to answered to delivered, and the machine opens the answer', async () => {
      const { phone, machine } = await world.account()
      const event = await prepareEvent(machine.self, draftOf())
      const { id } = event.draft
      await put(machine, { id, ...(await sealEvent(machine.self, await machine.roster(), event)) })
      const waiting = wait(machine, id)
      await world.holding(1)
      await answer(phone, id, { kind: 'allow' })
      const { state, answer: sealed } = await waiting
      expect(state).toBe('answered')
      expect((await unsealAnswer(machine.self, await machine.roster(), event, sealed)).device.id).toBe(phone.self.id)
      await sendReceipt(machine, id, { state: 'delivered' })
      expect(await recordOf(phone, id)).toMatchObject({ state: 'delivered', answer: {}, receipt: {} })
    })

    test('has one winner when two devices answer at once, on two replicas', async () => {
      const { phone, machine } = await world.account()
      const tablet = await through((await world.replica()).relay, await addMember(phone, 'device'))
      await machine.sync()
      for (let round = 0; round < 5; round++) {
        const id = await put(machine)
        const boxes = [noise(64), noise(64)]
        const results = await Promise.all(
          [phone, tablet].map((device, n) => outcome(reply(device, machine, id, boxes[n]))),
        )
        expect(results.toSorted()).toEqual(['already_answered', 'ok'])
        expect((await wait(machine, id)).answer.box).toBe(boxes[results.indexOf('ok')])
      }
    })

    test('reaches a poll and an open app on another replica', async () => {
      const { phone, machine } = await world.account()
      const other = await world.replica()
      const id = await put(machine)
      const polls = [
        wait(await through(other.relay, machine), id),
        follow(await through(other.relay, phone), await look(phone)),
      ]
      await other.holding(2)
      await reply(phone, machine, id)
      expect(await Promise.all(polls)).toMatchObject([{ state: 'answered' }, { changed: [{ id, state: 'answered' }] }])
    })

    test('waits again when its answer is refused, and a late repeat of the refusal spares the next answer', async () => {
      const { phone, machine } = await world.account()
      const [id, refusal] = [await put(machine), noise(64)]
      await reply(phone, machine, id)
      await receipt(machine, id, 'waiting', refusal)
      expect(await recordOf(phone, id)).toMatchObject({ state: 'waiting', receipt: { box: refusal } })
      expect(await recordOf(phone, id)).not.toHaveProperty('answer')
      const box = await reply(phone, machine, id)
      await receipt(machine, id, 'waiting', refusal)
      expect(await wait(machine, id)).toMatchObject({ state: 'answered', answer: { box } })
    })

    test('stays in a final state, and takes repeats of its answer and receipt', async () => {
      const { phone, machine } = await world.account()
      const id = await put(machine)
      const box = await reply(phone, machine, id)
      await receipt(machine, id, 'delivered')
      const before = await recordOf(phone, id)
      await reply(phone, machine, id, box)
      for (const state of ['delivered', 'withdrawn', 'expired', 'handed_back', 'waiting'])
        await receipt(machine, id, state)
      await phone.call(api.dismissEvent, { id })
      expect(await recordOf(phone, id)).toEqual(before)
    })

    test('refuses an answer once it is handed back or withdrawn', async () => {
      const { phone, machine } = await world.account()
      const id = await put(machine)
      for (const state of ['handed_back', 'withdrawn']) {
        await receipt(machine, id, state)
        expect(await stateOf(phone, id)).toBe(state)
        expect(await outcome(reply(phone, machine, id))).toBe('request_closed')
      }
    })

    test('cannot be dismissed while its link waits for an answer, but can once it is handed back', async () => {
      const { phone, machine } = await world.account()
      const id = await put(machine)
      await phone.call(api.dismissEvent, { id })
      expect(await stateOf(phone, id)).toBe('waiting')
      await receipt(machine, id, 'handed_back')
      await phone.call(api.dismissEvent, { id })
      expect(await stateOf(phone, id)).toBe('noted')
    })

    test('expires on time, as does a waiting notice, and its poll is told', async () => {
      const { phone, machine } = await world.account()
      const id = await put(machine, { expiresInMs: 5000 })
      const noticeId = await put(machine, { request: false, expiresInMs: 5000 })
      const waiting = wait(machine, id)
      await world.holding(1)
      world.clock.advance(5000)
      expect((await waiting).state).toBe('closed')
      expect(await stateOf(phone, id)).toBe('expired')
      expect(await stateOf(phone, noticeId)).toBe('expired')
      expect(await outcome(reply(phone, machine, id))).toBe('request_closed')
    })

    test('shows as unreachable in an open app when its lease lapses, and as reachable when its machine is back', async () => {
      const { phone, machine } = await world.account()
      const id = await put(machine)
      world.clock.advance(limits.leaseMs - 1000)
      const lapsing = follow(phone, await look(phone))
      await world.holding(1)
      world.clock.advance(1000)
      const lapsed = await lapsing
      expect(lapsed.changed).toMatchObject([{ id, state: 'waiting', reachable: false }])

      const returning = follow(phone, lapsed)
      await world.holding(1)
      const waiting = wait(machine, id)
      expect((await returning).changed).toMatchObject([{ id, reachable: true }])
      await reply(phone, machine, id)
      expect((await waiting).state).toBe('answered')
    })

    test('is hidden from a device that joined later, until its machine shares it', async () => {
      const { phone, machine } = await world.account()
      const id = await put(machine)
      const waiting = wait(machine, id)
      const tablet = await addMember(phone, 'device')
      await machine.sync((await waiting).head)
      expect((await look(tablet)).changed).toEqual([])
      for (const route of [api.readBody, api.dismissEvent, api.deleteEvent]) {
        expect(await outcome(tablet.call(route, { id }))).toBe('unknown_event')
      }
      expect(await outcome(reply(tablet, machine, id))).toBe('unknown_event')

      const own = (await recordOf(phone, id)).key
      const { keys } = await sealedFor(machine)
      await sendItem(machine, { type: 'keys', id, keys })
      expect((await recordOf(tablet, id)).key).toBe(keys[tablet.self.id])
      expect((await recordOf(phone, id)).key).toBe(own)
    })
  })

  describe('an event', () => {
    test('is stored once however often it is sent, also at the same time', async () => {
      const { phone, machine } = await world.account()
      const event = await eventOf(machine)
      await Promise.all([1, 2, 3].map(() => sendItem(machine, event)))
      await sendItem(machine, { ...event, preview: noise(668) })
      expect((await look(phone)).changed).toMatchObject([{ preview: event.preview }])
      expect(await outcomesOf(machine, event.id)).toHaveLength(1)
    })

    test('is refused unless sealed at the head, to exactly the devices', async () => {
      const { phone, machine } = await world.account()
      const { head, keys } = await sealedFor(machine)
      const tries = [
        { head: { ...head, seq: head.seq - 1 } },
        { head: { ...head, hash: noise(32) } },
        { keys: {} },
        { keys: { ...keys, [machine.self.id]: noise(113) } },
        { keys: { [randomId()]: noise(113) } },
      ]
      const results = await Promise.all(tries.map((changes) => outcome(put(machine, changes))))
      expect(results).toEqual(['old_head', 'relay_behind', 'bad_request', 'bad_request', 'bad_request'])
      expect((await look(phone)).changed).toEqual([])
    })

    test("cannot be touched by another machine of the account, or take another's id", async () => {
      const { phone, machine } = await world.account()
      const other = await addMember(phone, 'machine')
      await machine.sync()
      const id = await put(machine)
      const before = await recordOf(phone, id)
      expect(await outcome(put(other, { id }))).toBe('forbidden')
      for (const call of [receipt(other, id, 'withdrawn'), outcomesOf(other, id)].map(outcome)) {
        expect(await call).toBe('unknown_event')
      }
      expect(await recordOf(phone, id)).toEqual(before)
    })

    test('that is deleted ends its poll, cannot be sent again, and is reported to other apps', async () => {
      const { phone, machine } = await world.account()
      const thread = randomId()
      const [id, second, third, kept] = [
        await put(machine),
        await put(machine, { thread }),
        await put(machine, { thread }),
        await put(machine),
      ]
      // The hint that the request was made may come late, and then ends a poll too.
      const ending = () => wait(machine, id).then((found) => (found.state === 'waiting' ? ending() : found))
      const polls = [ending(), follow(phone, await look(phone))]
      await world.holding(2)
      await phone.call(api.deleteEvent, { id })
      expect(await Promise.all(polls)).toMatchObject([{ state: 'closed' }, { missing: [id] }])
      expect(await look(phone)).toMatchObject({ deleted: [id], deletions: 1 })
      await phone.call(api.deleteEvent, { id })
      expect(await outcome(put(machine, { id }))).toBe('event_deleted')

      await phone.call(api.deleteThread, { id: thread })
      const { deleted, newest } = await phone.call(api.readInbox, { known: {}, seq: 0, deletions: 1, wait: false })
      expect(deleted.toSorted()).toEqual([second, third].toSorted())
      expect(newest).toEqual([kept])
      expect(await world.db.$count(deliveries)).toBe(1)
    })
  })

  describe('the inbox', () => {
    test('pages through history without a gap or a repeat, and lists what is urgent first', async () => {
      const { phone, machine } = await world.account()
      const urgent = await put(machine)
      for (let n = 0; n < 2 * limits.pageEvents + 9; n++) {
        world.clock.advance(n % 3 ? 0 : 1)
        await put(machine, { request: n === 60, urgency: 'none' })
      }
      const { open, newest, changed } = await look(phone)
      expect([open.length, open[0]]).toEqual([2, urgent])
      const seen = newest.map((id) => changed.find((record) => record.id === id))
      for (const size of [limits.pageEvents, 10, 0]) {
        const { createdAt, id } = seen.at(-1)
        const page = (await phone.call(api.readHistory, { before: { createdAt, id } })).events
        expect(page).toHaveLength(size)
        seen.push(...page)
      }
      expect(new Set(seen.map(({ id }) => id)).size).toBe(110)
      expect(seen.at(-1).id).toBe(urgent)
    })

    test('holds a poll for one turn when nothing changes', async () => {
      const { phone, machine } = await world.account()
      await put(machine, notice)
      const following = follow(phone, await look(phone))
      await world.holding(1)
      world.clock.advance(limits.pollMs)
      expect(await following).toMatchObject({ changed: [], missing: [], now: world.clock.now() })
    })
  })

  describe('limits', () => {
    test('a body of the largest size is stored and fetched on its own, and a larger one is refused', async () => {
      const { phone, machine } = await world.account()
      const body = noise(limits.bodyBytes + 28)
      const id = await put(machine, { body })
      expect(await recordOf(phone, id)).not.toHaveProperty('body')
      expect((await phone.call(api.readBody, { id })).body === body).toBe(true)
      expect(await outcome(put(machine, { body: noise(limits.bodyBytes + 29) }))).toBe('too_large')
      expect(await outcome(put(machine, { body: noise(2 * limits.bodyBytes) }))).toBe('too_large')
    })

    test('a machine gets its burst and then its rate, with only so many waiting, and holds up nobody else', async () => {
      const [{ phone, machine }, neighbour] = [await world.account(), await world.account()]
      const first = await put(machine, { urgency: 'none' })
      const many = (count, changes) => Promise.all(Array.from({ length: count }, () => outcome(put(machine, changes))))
      let finished = false
      const flood = many(limits.waitingPerMachine, { urgency: 'none' }).finally(() => {
        finished = true
      })
      await put(neighbour.machine)
      expect(finished).toBe(false)
      expect((await flood).filter((result) => result !== 'ok')).toEqual(['too_many_waiting'])

      const quiet = { request: false, urgency: 'none' }
      const rest = limits.eventBurst - limits.waitingPerMachine - 1
      expect((await many(rest + 1, quiet)).filter((result) => result !== 'ok')).toEqual(['rate_limited'])
      await reply(phone, machine, first)
      await receipt(machine, first, 'delivered')
      world.clock.advance(1000)
      await put(machine)
      expect((await many(limits.eventsPerSecond, quiet)).filter((result) => result !== 'ok')).toEqual(['rate_limited'])
    })

    test('a full account loses the oldest closed events of the machine that stores most, and never an open one', async () => {
      const { phone, machine } = await world.account()
      const light = await addMember(phone, 'machine')
      await machine.sync()
      const ids = []
      for (const [sender, changes] of [
        [light, notice],
        [machine, {}],
        [machine, notice],
        [machine, notice],
      ]) {
        world.clock.advance(1)
        ids.push(await put(sender, changes))
      }
      const weigh = async (id, bytes) => {
        await world.db.update(events).set({ bytes }).where(eq(events.id, id))
        const rows = await world.db.select().from(events)
        await world.db.update(accounts).set({ bytes: rows.reduce((sum, row) => sum + row.bytes, 0) })
      }
      const [{ bytes: usual }] = await world.db.select().from(events)
      await weigh(ids[2], limits.accountBytes - 4 * usual)
      const fitting = await put(light, notice)
      expect((await look(phone)).newest).toHaveLength(5)
      const further = await put(light, notice)
      expect((await look(phone)).newest.toSorted()).toEqual([ids[0], ids[1], ids[3], fitting, further].toSorted())

      await weigh(ids[1], limits.accountBytes)
      expect(await outcome(put(light))).toBe('storage_full')
      expect(await stateOf(phone, ids[1])).toBe('waiting')
    })

    test('history is kept for its time and no longer, and the room is given back', async () => {
      const { phone, machine } = await world.account()
      const old = await put(machine)
      await reply(phone, machine, old)
      await receipt(machine, old, 'delivered')
      world.clock.advance(1)
      const young = await put(machine, notice)
      world.clock.advance(limits.historyMs)
      await expect.poll(async () => (await look(phone)).newest).toEqual([young])
      const [[account], [event]] = [await world.db.select().from(accounts), await world.db.select().from(events)]
      expect(account.bytes).toBe(event.bytes)
    })

    test('an account that reads its inbox many times at once holds up nobody else', async () => {
      const [{ phone }, neighbour] = [await world.account(), await world.account()]
      await put(neighbour.machine)
      let read = 0
      const flood = Promise.all(Array.from({ length: 60 }, () => look(phone).then(() => read++)))
      await put(neighbour.machine)
      expect(read).toBeLessThan(30)
      await flood
    })

    test('receipts count towards what an account stores', async () => {
      const { phone, machine } = await world.account()
      const [old, open, further] = [await put(machine, notice), await put(machine), await put(machine)]
      await world.db.update(accounts).set({ bytes: limits.accountBytes })
      await world.db.update(events).set({ bytes: limits.answerBytes }).where(eq(events.id, old))
      await receipt(machine, open, 'handed_back', noise(limits.answerBytes / 2))
      expect(await recordOf(phone, old)).toBeUndefined()
      expect(await outcome(receipt(machine, further, 'handed_back', noise(limits.answerBytes)))).toBe('storage_full')
      await receipt(machine, further, 'withdrawn', noise(limits.answerBytes))
      await put(machine, notice)
      expect((await world.db.select().from(accounts))[0].bytes).toBeLessThanOrEqual(limits.accountBytes)
    })

    test('a member has only so many polls held, and one that hangs up makes room', async () => {
      const { phone, machine } = await world.account()
      const hangUp = new AbortController()
      const ids = Array.from({ length: limits.linksPerMachine }, () => randomId())
      for (const [n, id] of ids.entries()) poll(machine, { id }, n === 0 ? hangUp.signal : undefined)
      await world.holding(limits.pollsPerMachine)
      const inbox = await look(phone)
      const apps = Array.from({ length: limits.pollsPerDevice }, () => follow(phone, inbox))
      await world.holding(limits.pollsPerMachine + limits.pollsPerDevice)
      expect([await outcome(poll(machine)), await outcome(follow(phone, inbox))]).toEqual([
        'rate_limited',
        'rate_limited',
      ])
      hangUp.abort()
      await world.holding(limits.pollsPerMachine + limits.pollsPerDevice - 1)
      world.clock.advance(limits.pollMs)
      await Promise.all(apps)
    })
  })
})
