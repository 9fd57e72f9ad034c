import { isNotNull } from 'drizzle-orm'
import * as v from 'valibot'
import { describe, expect, test, vi } from 'vitest'
import { api, HOUR, limits, MINUTE, PushData, unsealPreview } from '#protocol'
import { addMember, commandBody, send } from '../../../../test/rigs/members.ts'
import {
  nextPush,
  noise,
  notice,
  outcome,
  outcomesOf,
  prefer,
  put,
  receipt,
  reply,
  sendItem,
  stateOf,
  subscribe,
  through,
} from '../../test/calls.ts'
import { ORIGIN, onBothDatabases } from '../../test/harness.ts'
import { deliveries } from '../database/schema.ts'
import { claimDue } from './claims.ts'
import { SENDS_PER_ACCOUNT } from './outbox.ts'
import { minuteOfDay } from './quiet.ts'
import { PUSH_DEADLINE_MS } from './sender.ts'

onBothDatabases((world) => {
  async function subscribed() {
    const { phone, machine } = await world.account()
    const browser = await subscribe(world, phone)
    const settled = (id, ...outcomes) => expect.poll(() => outcomesOf(machine, id)).toEqual(outcomes)
    const lastReason = async (id) => (await machine.call(api.readDeliveries, { id })).deliveries[0].reason
    return { phone, machine, browser, settled, lastReason }
  }
  /** When each delivery that is not settled will next be looked at, from now. */
  const dueIn = async () =>
    (await world.db.select().from(deliveries).where(isNotNull(deliveries.dueAt))).map(
      ({ dueAt }) => dueAt - world.clock.now(),
    )

  describe('a push', () => {
    test('is a declarative message with the sealed preview, of one size, urgent, and no longer-lived than its request', async () => {
      const { phone, machine, browser } = await subscribed()
      await prefer(phone, { language: 'ja' })
      const { draft } = await send(
        machine,
        { body: commandBody(`echo ${'秘密'.repeat(2000)}`) },
        { expiresInMs: 90_500 },
      )
      const { text, headers, body, vapid } = await browser.nextMessage()
      const { notification, ...wrapper } = JSON.parse(text)
      expect(wrapper).toEqual({ web_push: 8030, mutable: true })
      expect(notification).toMatchObject({
        body: 'エージェントが応答を待っています。',
        navigate: `${ORIGIN}/#/event/${draft.id}`,
      })
      const { preview } = await unsealPreview(phone.self, await phone.roster(), v.parse(PushData, notification.data))
      expect(preview.text).toMatch(/^echo 秘密/)
      expect(headers).toMatchObject({ ttl: '90', urgency: 'high', 'content-encoding': 'aes128gcm' })
      expect(vapid).toMatchObject({ aud: world.push.origin, sub: ORIGIN })

      await put(machine, notice)
      const second = await browser.nextMessage()
      expect([body.length, second.body.length]).toEqual([limits.pushWireBytes, limits.pushWireBytes])
      expect(second.headers).toMatchObject({ urgency: 'high', authorization: headers.authorization })
    })

    test('is one record with its key, and names the address that the device used when no setting names one', async () => {
      await world.stop()
      const origin = 'http://localhost:9000'
      const { phone, machine } = await world.account({
        ...(await world.replica({ NODBELL_PUBLIC_URL: '' })).relay,
        origin,
      })
      const browser = await subscribe(world, phone)
      await put(machine)
      const { text, body, vapid } = await browser.nextMessage()
      expect(JSON.parse(text).notification.navigate).toContain(`${origin}/#/event/`)
      expect(vapid.exp * 1000 - Date.now()).toBeLessThan(24 * HOUR)
      const [recordSize, keyLength, pointForm] = [body.readUInt32BE(16), body[20], body[21]]
      expect([keyLength, pointForm]).toEqual([65, 4])
      expect(recordSize).toBeGreaterThan(body.length - 21 - keyLength)
    })

    test('goes once to each device although two replicas send, and not at all for urgency none', async () => {
      const { phone, machine, browser, settled } = await subscribed()
      await addMember(phone, 'device')
      await machine.sync()
      await browser.nextMessage()
      const others = await through((await world.replica()).relay, machine)
      await settled(await put(machine, { ...notice, urgency: 'none' }))
      const ids = await Promise.all(Array.from({ length: 30 }, (_, n) => put(n % 2 ? machine : others, notice)))
      await expect.poll(dueIn).toEqual([])
      expect(browser.requests).toHaveLength(31)
      for (const id of ids) expect((await outcomesOf(machine, id)).toSorted()).toEqual(['accepted', 'unsubscribed'])
    })

    test('that a replica claimed before it died is sent by another', async () => {
      const { machine, settled } = await subscribed()
      const id = await put(machine, { ...notice, holdMs: 1000 })
      expect(await world.store.write((write) => claimDue(write, world.clock.now() + 1000, 1, []))).toHaveLength(1)
      world.clock.advance(MINUTE)
      await settled(id, 'accepted')
    })

    test('does not ring twice when the database fails just as its outcome is to be recorded', async () => {
      const { machine, browser, settled } = await subscribed()
      const id = await put(machine, { ...notice, holdMs: 1000 })
      const { write } = world.store
      const writes = vi.spyOn(world.store, 'write').mockImplementation((work) => {
        if (browser.requests.length === 0) return write(work)
        writes.mockRestore()
        return Promise.reject(Object.assign(new Error('gone'), { code: 'ECONNRESET' }))
      })
      world.clock.advance(1000)
      await expect.poll(() => world.logs.join('')).toContain('ECONNRESET')
      world.clock.advance(MINUTE)
      await settled(id, 'accepted')
      expect(browser.requests).toHaveLength(1)
    })

    test('is held, and held further, but never past the limit', async () => {
      const { machine, browser, settled } = await subscribed()
      const id = await put(machine, { ...notice, holdMs: 30_000 })
      expect(await dueIn()).toEqual([30_000])
      world.clock.advance(20_000)
      await sendItem(machine, { type: 'hold', id, holdMs: limits.holdMs })
      expect(await dueIn()).toEqual([limits.holdMs - 20_000])
      expect(browser.requests).toEqual([])
      world.clock.advance(limits.holdMs - 20_000)
      await settled(id, 'accepted')
    })

    test('is dropped if its event closes or is answered while it is held, but rings for one handed back', async () => {
      const { phone, machine, browser, settled } = await subscribed()
      const ids = []
      for (const changes of [{}, notice, {}, {}]) ids.push(await put(machine, { ...changes, holdMs: 30_000 }))
      await receipt(machine, ids[0], 'withdrawn')
      await receipt(machine, ids[1], 'withdrawn')
      await reply(phone, machine, ids[2])
      await receipt(machine, ids[3], 'handed_back')
      world.clock.advance(30_000)
      for (const id of ids) await settled(id, id === ids[3] ? 'accepted' : 'dropped')
      expect(browser.requests).toHaveLength(1)
    })

    test('tells every device when one is added or removed, through a snooze, and none when a machine is', async () => {
      const { phone, browser } = await subscribed()
      await prefer(phone, { snoozeUntil: world.clock.now() + HOUR })
      await addMember(phone, 'machine')
      const tablet = await addMember(phone, 'device')
      expect(await nextPush(browser)).toMatchObject({ type: 'roster', seq: 4, entry: expect.any(String) })
      await phone.append({ op: 'remove', member: tablet.self.id })
      expect(await nextPush(browser)).toMatchObject({ type: 'roster', seq: 5 })
    })

    test('for a test shows in the status as accepted and then as shown, and tests are limited', async () => {
      const { phone, machine, browser } = await subscribed()
      const { id } = phone.self
      await prefer(phone, { snoozeUntil: world.clock.now() + HOUR })
      const { push } = await phone.call(api.testPush, { id })
      expect(await nextPush(browser)).toEqual({ type: 'test', push })
      const status = async () => (await machine.call(api.readPushStatus, {})).devices
      const last = { id: push, outcome: 'accepted', acceptedAt: world.clock.now() }
      await expect.poll(status).toMatchObject([{ id, subscribed: true, quiet: true, last }])
      world.clock.advance(250)
      await phone.call(api.reportShown, { id: push })
      expect(await status()).toMatchObject([{ last: { shownAt: last.acceptedAt + 250 } }])

      for (let n = 1; n < limits.testPushBurst; n++) await phone.call(api.testPush, { id })
      expect(await outcome(phone.call(api.testPush, { id }))).toBe('rate_limited')
      await phone.call(api.unsubscribe, {})
      expect(await outcome(phone.call(api.testPush, { id }))).toBe('not_subscribed')
    })

    test('needs a subscription with a known service and a key on the curve', async () => {
      const { phone, browser } = await subscribed()
      const good = { endpoint: browser.endpoint, ...browser.keys }
      const offCurve = `BA${noise(65).slice(2)}`
      const tries = [{ endpoint: 'https://push.invalid/x' }, { endpoint: `${good.endpoint}\0` }, { p256dh: offCurve }]
      const results = await Promise.all(
        tries.map((changes) => outcome(phone.call(api.subscribe, { ...good, ...changes }))),
      )
      expect(results).toEqual(['push_host_refused', 'bad_subscription', 'bad_subscription'])
    })
  })

  describe('a reminder', () => {
    test('comes once for what still needs the user, and for nothing else', async () => {
      const { phone, machine, browser, settled } = await subscribed()
      const [id, answered, plain] = [await put(machine), await put(machine), await put(machine, { urgency: 'normal' })]
      await expect.poll(dueIn).toEqual([10 * MINUTE, 10 * MINUTE])
      await settled(plain, 'accepted')
      await reply(phone, machine, answered)
      world.clock.advance(10 * MINUTE)
      await settled(id, 'accepted', 'accepted')
      expect(await dueIn()).toEqual([])
      expect(browser.messages.slice(3).map(({ text }) => JSON.parse(text).notification.data)).toMatchObject([
        { id, reminder: true },
      ])
    })

    test.each(['waiting', 'handed_back'])(
      'still comes, on time, when an answer leaves the request %s',
      async (state) => {
        const { phone, machine, settled } = await subscribed()
        const id = await put(machine)
        await expect.poll(dueIn).toEqual([10 * MINUTE])
        world.clock.advance(MINUTE)
        await reply(phone, machine, id)
        await receipt(machine, id, state)
        await expect.poll(dueIn).toEqual([9 * MINUTE])
        world.clock.advance(9 * MINUTE)
        await settled(id, 'accepted', 'accepted')
      },
    )

    test('follows the delay that the device chose, also when that changes or is turned off', async () => {
      const { phone, machine, browser } = await subscribed()
      await prefer(phone, { reminderMinutes: 30 })
      await put(machine)
      await expect.poll(dueIn).toEqual([30 * MINUTE])
      await prefer(phone, { reminderMinutes: 2 })
      expect(await dueIn()).toEqual([2 * MINUTE])
      await prefer(phone, { reminderMinutes: null })
      await expect.poll(dueIn).toEqual([])
      expect(browser.requests).toHaveLength(1)
    })
  })

  describe('quiet', () => {
    test("hours in the device's zone keep events in the inbox, and what still waits rings once at their end", async () => {
      const { phone, machine, browser, settled } = await subscribed()
      const timeZone = 'Asia/Kathmandu'
      const from = minuteOfDay(world.clock.now(), timeZone)
      await prefer(phone, { timeZone, quietHours: { from, to: (from + 120) % 1440 } })
      const ids = [await put(machine), await put(machine), await put(machine, notice)]
      for (const id of ids) await settled(id, 'muted')
      expect(await stateOf(phone, ids[0])).toBe('waiting')
      await receipt(machine, ids[1], 'withdrawn')
      world.clock.advance(2 * HOUR)
      await settled(ids[0], 'accepted')
      expect(await dueIn()).toEqual([])
      expect(browser.requests).toHaveLength(1)
    })

    test('ends early with a snooze that the user ends', async () => {
      const { phone, machine, settled } = await subscribed()
      await prefer(phone, { snoozeUntil: 8.64e15 })
      const id = await put(machine)
      await settled(id, 'muted')
      await prefer(phone, { snoozeUntil: null })
      await settled(id, 'accepted')
    })

    test('ends early also for a push that had been tried before the snooze', async () => {
      const { phone, machine, browser, settled, lastReason } = await subscribed()
      browser.replyNext(500)
      const id = await put(machine)
      await expect.poll(() => lastReason(id)).toBe('500')
      await prefer(phone, { snoozeUntil: world.clock.now() + HOUR })
      world.clock.advance(1000)
      await settled(id, 'muted')
      await prefer(phone, { snoozeUntil: null })
      await expect.poll(() => outcomesOf(machine, id)).toEqual(['accepted'])
    })

    test('for a machine or a conversation spares the others, and what still waits rings when it is unmuted', async () => {
      const { phone, machine, browser, settled } = await subscribed()
      const thread = noise(16)
      await prefer(phone, { mutedThreads: [thread] })
      const [waiting, over] = [await put(machine, { thread }), await put(machine, { thread, ...notice })]
      await settled(waiting, 'muted')
      await settled(await put(machine, notice), 'accepted')
      await prefer(phone, { mutedMachines: [machine.self.id] })
      const further = await put(machine)
      await settled(further, 'muted')
      expect(browser.requests).toHaveLength(1)

      await prefer(phone, {})
      for (const id of [waiting, further]) await settled(id, 'accepted')
      await settled(over, 'muted')
    })

    test('is named for each push that did not ring, newest first', async () => {
      const { phone, machine, settled } = await subscribed()
      const [thread, from] = [noise(16), minuteOfDay(world.clock.now(), 'UTC')]
      const silences = {
        machine_muted: { mutedMachines: [machine.self.id] },
        conversation_muted: { mutedThreads: [thread] },
        snooze: { snoozeUntil: world.clock.now() + HOUR },
        quiet_hours: { quietHours: { from, to: (from + 60) % 1440 } },
      }
      const expected = []
      for (const [cause, preferences] of Object.entries(silences)) {
        world.clock.advance(1)
        await prefer(phone, preferences)
        expected.unshift({ event: await put(machine, { ...notice, thread }), outcome: 'muted', cause })
        await settled(expected[0].event, 'muted')
      }
      world.clock.advance(1)
      const event = await put(machine, { ...notice, holdMs: MINUTE })
      await put(machine, { ...notice, urgency: 'none' })
      await phone.call(api.dismissEvent, { id: event })
      expect((await phone.call(api.readRings, {})).deliveries).toMatchObject([
        { event, outcome: 'dropped', cause: 'typing' },
        ...expected,
      ])
    })
  })

  describe('an app that is in use', () => {
    const heldByUse = (phone) =>
      expect
        .poll(async () => (await phone.call(api.readRings, {})).deliveries[0])
        .toMatchObject({ outcome: 'pending', cause: 'in_use' })

    test("holds the account's pushes but not a test, until every app is put away", async () => {
      const { phone, machine } = await world.account()
      const tablet = await addMember(phone, 'device')
      await machine.sync()
      await expect.poll(dueIn).toEqual([])
      const browser = await subscribe(world, phone)
      for (const device of [phone, tablet]) await device.call(api.reportUse, { holdMs: limits.typingMs })
      const id = await put(machine, notice)
      await heldByUse(phone)
      await phone.call(api.reportUse, { holdMs: 0 })
      await phone.call(api.testPush, { id: phone.self.id })
      expect(await nextPush(browser)).toMatchObject({ type: 'test' })
      await expect
        .poll(async () =>
          (await world.db.select().from(deliveries).where(isNotNull(deliveries.dueAt))).map(({ attempts }) => attempts),
        )
        .toEqual([0, 0])
      await expect.poll(dueIn).toEqual([limits.typingMs, limits.typingMs])
      await tablet.call(api.reportUse, { holdMs: 0 })
      expect(await nextPush(browser)).toMatchObject({ id })
    })

    test('never holds a push past the limit', async () => {
      const { phone, machine, settled } = await subscribed()
      const id = await put(machine, { ...notice, holdMs: limits.holdMs - 1000 })
      world.clock.advance(limits.holdMs - 2000)
      await phone.call(api.reportUse, { holdMs: limits.typingMs })
      world.clock.advance(1000)
      await heldByUse(phone)
      world.clock.advance(1000)
      await settled(id, 'accepted')
    })
  })

  describe('a push service', () => {
    test('that says gone ends the subscription, which the status shows until the app subscribes again', async () => {
      const { phone, machine, settled } = await subscribed()
      for (const status of [404, 410]) {
        world.clock.advance(1)
        ;(await subscribe(world, phone)).replyNext(status)
        await settled(await put(machine), 'gone')
        expect((await machine.call(api.readPushStatus, {})).devices).toMatchObject([
          { subscribed: false, last: { reason: `${status}` } },
        ])
        await settled(await put(machine), 'unsubscribed')
      }
    })

    test('that refuses or redirects is not asked again, and its reason is kept', async () => {
      const { machine, browser, settled, lastReason } = await subscribed()
      const elsewhere = world.push.subscribe()
      for (const status of [400, 401, 403, 307]) {
        browser.replyNext({ status, headers: { location: elsewhere.endpoint }, body: '{"reason":"BadJwtToken"}' })
        const id = await put(machine)
        await settled(id, 'refused')
        expect(await lastReason(id)).toBe(`${status} BadJwtToken`)
      }
      expect([await dueIn(), elsewhere.requests]).toEqual([[], []])
      expect(world.logs.join('')).not.toContain(world.push.origin)
    })

    test("has its reason kept in whichever way it gives one, as one line without the subscription's address", async () => {
      const { machine, browser, settled, lastReason } = await subscribed()
      const reasons = {
        'The key does not match.': { headers: { 'x-wns-error-description': 'The key does not match.' } },
        'VAPID public key mismatch': {
          body: '{"code":401,"errno":109,"error":"Unauthorized","message":"VAPID public key mismatch"}',
        },
        'no credentials for [2J': {
          headers: { 'content-type': 'text/plain' },
          body: `no credentials for\n${browser.endpoint} \x1b[2J\n`,
        },
      }
      for (const [reason, response] of Object.entries(reasons)) {
        browser.replyNext({ status: 401, ...response })
        const id = await put(machine)
        await settled(id, 'refused')
        expect(await lastReason(id)).toBe(`401 ${reason}`)
      }
    })

    test('that is busy or broken is asked again, no sooner than it wants', async () => {
      const { machine, browser, settled, lastReason } = await subscribed()
      browser.replyNext(
        { status: 429, headers: { 'retry-after': '120' } },
        406,
        { status: 500, body: 'x'.repeat(2e6) },
        'reset',
      )
      const id = await put(machine, notice)
      await expect.poll(dueIn).toEqual([120_000])
      for (const reason of ['429', '406', '500', 'ECONNRESET']) {
        await expect.poll(() => lastReason(id)).toBe(reason)
        world.clock.advance((await dueIn())[0])
      }
      await settled(id, 'accepted')
      expect(browser.messages).toHaveLength(1)
    })

    test('is not asked again past the expiry', async () => {
      const { machine, browser, settled } = await subscribed()
      browser.replyAlways({ status: 503, headers: { 'retry-after': '120' } })
      await settled(await put(machine, { expiresInMs: MINUTE }), 'expired')
      const held = await put(machine, { ...notice, holdMs: MINUTE, expiresInMs: MINUTE })
      world.clock.advance(MINUTE)
      await settled(held, 'expired')
      expect(browser.requests).toHaveLength(1)
    })

    test('that finds a message too large gets it once more, without the preview', async () => {
      const { machine, browser } = await subscribed()
      browser.replyNext(413)
      const id = await put(machine)
      expect(await nextPush(browser)).toEqual({
        type: 'event',
        id,
        push: expect.any(String),
        urgency: 'high',
        reminder: false,
      })
      expect(browser.requests[1].body.length).toBeLessThan(limits.pushWireBytes / 2)
    })

    test("that is slow with one account's backlog still takes another account's push at once", async () => {
      const [flooding, other] = [await subscribed(), await subscribed()]
      flooding.browser.replyAlways('hang')
      for (let n = 0; n < 2 * SENDS_PER_ACCOUNT; n++) await put(flooding.machine, notice)
      const id = await put(other.machine, notice)
      await expect.poll(() => outcomesOf(other.machine, id)).toEqual(['accepted'])
    })

    test('that hangs or drips is given up on at the deadline, and meanwhile holds up no other', async () => {
      const second = await world.furtherPushService()
      await world.stop()
      const { relay } = await world.replica({ NODBELL_PUSH_HOSTS: `${world.push.origin},${second.origin}` })
      const [slow, quick] = [await world.account(relay), await world.account(relay)]
      const [stuck, fine] = [await subscribe({ push: second }, slow.phone), await subscribe(world, quick.phone)]
      stuck.replyNext('drip')
      stuck.replyAlways('hang')
      const ids = []
      for (let n = 0; n < 2 * SENDS_PER_ACCOUNT + 5; n++) ids.push(await put(slow.machine, notice))
      await expect.poll(() => stuck.requests.length).toBeGreaterThanOrEqual(SENDS_PER_ACCOUNT)
      await put(quick.machine, notice)
      await fine.nextMessage()
      expect(stuck.requests.length).toBeLessThan(2 * SENDS_PER_ACCOUNT)

      stuck.replyAlways()
      await vi.waitFor(async () => {
        world.clock.advance(PUSH_DEADLINE_MS)
        await expect.poll(dueIn, { timeout: 1000 }).toEqual([])
      }, 30_000)
      expect(new Set(stuck.messages.map(({ text }) => JSON.parse(text).notification.data.id))).toEqual(new Set(ids))
    })
  })
})
