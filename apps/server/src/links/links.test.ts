import { eq } from 'drizzle-orm'
import { describe, expect, test, vi } from 'vitest'
import { API_ROOT, api, describeFile, downloadFile, limits, MINUTE, MiB, randomId, uploadFile } from '#protocol'
import { addMember } from '../../../../test/rigs/members.ts'
import {
  batch,
  eventOf,
  follow,
  instruct,
  look,
  nextPush,
  noise,
  notice,
  outcome,
  outcomesOf,
  poll,
  put,
  receipt,
  recordOf,
  reply,
  reportTo,
  sealedFor,
  signIn,
  stateOf,
  subscribe,
  through,
} from '../../test/calls.ts'
import { onBothDatabases } from '../../test/harness.ts'
import { insertAll } from '../database/queries.ts'
import { accounts, activity, deliveries, envelopes, events, filePieces, links, statuses } from '../database/schema.ts'
import { WRITE_BEHIND_MS } from '../waiting/write-behind.ts'

const idsOf = (list) => list.map(({ id }) => id)
const many = (length, make) => Array.from({ length }, make)

async function statusOf(machine, id = randomId(), bytes = 64) {
  return { type: 'status', id, status: { keys: (await sealedFor(machine)).keys, box: noise(bytes) } }
}
const receiptOf = async (machine, id, state) => ({ type: 'receipt', id, state, receipt: await sealedFor(machine) })

onBothDatabases((world, isPostgres) => {
  async function expectBytesToAddUp() {
    const rows = await Promise.all(
      [events, statuses, filePieces].map((table) => world.db.select({ bytes: table.bytes }).from(table)),
    )
    const [{ bytes }] = await world.db.select().from(accounts)
    expect(bytes).toBe(rows.flat().reduce((sum, row) => sum + row.bytes, 0))
  }

  describe('a batch', () => {
    test('is applied in order, each item with its own result, and is harmless to repeat', async () => {
      const { phone, machine } = await world.account()
      const [over, open] = [await eventOf(machine), await eventOf(machine)]
      const items = [
        await receiptOf(machine, over.id, 'withdrawn'),
        over,
        await receiptOf(machine, over.id, 'withdrawn'),
        await eventOf(machine, { keys: {} }),
        open,
        { type: 'hold', id: open.id, holdMs: MINUTE },
        await statusOf(machine),
      ]
      expect(await batch(machine, items)).toEqual(['unknown_event', null, null, 'bad_request', null, null, null])
      const before = await look(phone)
      expect([before.open, await stateOf(phone, over.id)]).toEqual([[open.id], 'withdrawn'])
      expect([await outcomesOf(machine, over.id), await outcomesOf(machine, open.id)]).toEqual([
        ['dropped'],
        ['pending'],
      ])

      await batch(machine, items)
      expect((await look(phone)).changed).toEqual(before.changed)
      await expectBytesToAddUp()
    })

    test('spends the rate only on events, and what follows a refused event is refused alike', async () => {
      const { machine } = await world.account()
      const quiet = await eventOf(machine, { ...notice, urgency: 'none' })
      for (let sent = 0; sent < limits.eventBurst; sent += limits.batchItems) {
        await batch(
          machine,
          many(limits.batchItems, () => ({ ...quiet, id: randomId() })),
        )
      }
      const items = [quiet, await receiptOf(machine, quiet.id, 'withdrawn'), await statusOf(machine)]
      expect(await batch(machine, items)).toEqual(['rate_limited', 'rate_limited', null])
    })

    test('takes as many statements for a hundred items as for five', async () => {
      const { phone, machine } = await world.account()
      async function statementsFor(rounds) {
        const items = []
        for (let round = 0; round < rounds; round++) {
          const [id, event] = [await put(machine, { holdMs: MINUTE }), await eventOf(machine, { holdMs: MINUTE })]
          items.push(event, { type: 'hold', id, holdMs: MINUTE }, await receiptOf(machine, id, 'withdrawn'))
          items.push(await statusOf(machine), reportTo(phone, randomId()))
        }
        const statements = vi.spyOn(Object.getPrototypeOf(world.db._.session), 'prepareQuery')
        await batch(machine, items)
        const { length } = statements.mock.calls
        statements.mockRestore()
        return length
      }
      const few = await statementsFor(1)
      expect(few).toBeGreaterThan(5)
      expect(await statementsFor(20)).toBeLessThanOrEqual(few)
    })

    // The embedded database runs one transaction at a time.
    if (isPostgres)
      test("waits for its own account's long transaction, and for no other's", async () => {
        const [busy, free] = [await world.account(), await world.account()]
        await put(busy.machine, notice)
        let delayed
        await world.db.transaction(async (tx) => {
          await tx.select().from(accounts).where(eq(accounts.id, busy.machine.self.account)).for('no key update')
          delayed = put(busy.machine)
          await put(free.machine)
          expect((await look(busy.phone)).open).toEqual([])
        })
        expect(await stateOf(busy.phone, await delayed)).toBe('waiting')
      })
  })

  describe('a link', () => {
    test('gets the answers to its own events, each until it has seen it, and a second answer again', async () => {
      const { phone, machine } = await world.account()
      const link = randomId()
      const [own, others] = [await put(machine), await put(machine, { link })]
      await reply(phone, machine, others)
      const box = await reply(phone, machine, own)
      const first = await poll(machine)
      expect(first).toMatchObject({ open: [own], answers: [{ id: own, answer: { box } }] })
      expect(await poll(machine)).toEqual(first)

      const next = poll(machine, { seen: [first.answers[0].tag] })
      await world.holding(1)
      await receipt(machine, own, 'waiting')
      const second = await reply(phone, machine, own)
      expect((await next).answers).toMatchObject([{ answer: { box: second } }])
    })

    test('that sends an open event again takes it over, with its answer', async () => {
      const { phone, machine } = await world.account()
      const event = await eventOf(machine)
      await batch(machine, [event], randomId())
      await reply(phone, machine, event.id)
      const waiting = poll(machine)
      await world.holding(1)
      await batch(machine, [event])
      expect(idsOf((await waiting).answers)).toEqual([event.id])
    })

    test('stays online turn after turn, lapses a lease after its last poll, and is offline at once when it closes', async () => {
      const { phone, machine } = await world.account()
      const online = [{ id: machine.self.id, machine: machine.self.id }]
      const id = await put(machine)
      for (let turn = 0; turn < 4; turn++) {
        const until = world.clock.now() + limits.leaseMs
        await poll(machine, { wait: false })
        world.clock.advance(limits.pollMs)
        await expect.poll(() => world.db.$count(links, eq(links.until, until))).toBe(1)
      }
      world.clock.advance(limits.leaseMs - limits.pollMs - 1)
      const before = await look(phone)
      expect(before).toMatchObject({ links: online, changed: [{ reachable: true }] })
      const lapsing = follow(phone, before)
      await world.holding(1)
      world.clock.advance(1)
      const lapsed = await lapsing
      expect(lapsed).toMatchObject({ links: [], changed: [{ id, reachable: false }] })
      expect(await outcome(instruct(phone, machine))).toBe('link_offline')

      const returning = follow(phone, lapsed)
      await poll(machine, { wait: false })
      expect((await returning).links).toEqual(online)
      await poll(machine, { wait: false })
      await machine.call(api.closeLink, { id: machine.self.id })
      world.clock.advance(WRITE_BEHIND_MS)
      expect((await look(phone)).links).toEqual([])
      await phone.call(api.dismissEvent, { id })
      expect(await stateOf(phone, id)).toBe('noted')
    })

    test('that is gone does not use up the requests that its machine may have waiting', async () => {
      const { machine } = await world.account()
      const [event, link] = [await eventOf(machine, { urgency: 'none' }), randomId()]
      await batch(
        machine,
        many(limits.waitingPerMachine, () => ({ ...event, id: randomId() })),
        link,
      )
      expect(await batch(machine, [event])).toEqual(['too_many_waiting'])
      world.clock.advance(limits.leaseMs)
      expect(await batch(machine, [event])).toEqual([null])
    })

    test('is told at once of a request that was made and deleted during its poll', async () => {
      const { phone, machine } = await world.account()
      const waiting = poll(machine)
      await world.holding(1)
      await phone.call(api.deleteEvent, { id: await put(machine) })
      expect((await waiting).open).toEqual([])
    })

    test('cannot send text that Postgres would refuse, which would fail the write that it shares with others', async () => {
      const { machine } = await world.account()
      for (const text of ['\0', '\ud800']) {
        for (const changes of [{ version: text }, { seen: [text] }]) {
          expect(await outcome(poll(machine, { ...changes, wait: false }))).toBe('bad_request')
        }
      }
    })

    test('has one poll, as a newer one ends the older', async () => {
      const { phone, machine } = await world.account()
      const older = poll(machine)
      await world.holding(1)
      const newer = poll(machine)
      expect((await older).messages).toEqual([])
      const message = await instruct(phone, machine)
      expect(idsOf((await newer).messages)).toEqual([message])
    })

    test('cannot be used, read or closed by another machine', async () => {
      const { phone, machine } = await world.account()
      const [other, id] = [await addMember(phone, 'machine'), machine.self.id]
      await poll(machine, { wait: false })
      const read = [await instruct(phone, machine)]
      const calls = [poll(other, { id, read }), batch(other, [], id), instruct(phone, other, id)]
      expect(await Promise.all(calls.map(outcome))).toEqual(['forbidden', 'forbidden', 'link_offline'])
      await other.call(api.closeLink, { id })
      expect((await look(phone)).links).toEqual([{ id, machine: id }])
      expect(idsOf((await poll(machine)).messages)).toEqual(read)
    })
  })

  describe('envelopes', () => {
    test('cross to a poll on another replica, in order, once each, and again until they are read', async () => {
      const { phone, machine } = await world.account()
      const other = await world.replica()
      const [farPhone, farMachine] = [await through(other.relay, phone), await through(other.relay, machine)]
      const channel = randomId()
      const polls = [poll(farMachine), farPhone.call(api.readReports, { id: channel, read: [] })]
      await other.holding(2)
      const reports = many(20, () => reportTo(phone, channel))
      await batch(machine, [...reports, reports[0]])
      const message = await instruct(phone, machine)
      expect((await Promise.all(polls)).map(({ messages }) => idsOf(messages))).toEqual([[message], idsOf(reports)])

      await batch(machine, reports)
      const { messages } = await phone.call(api.readReports, { id: channel, read: idsOf(reports.slice(0, -1)) })
      expect(messages).toEqual([{ id: reports[19].id, envelope: reports[19].envelope }])
      expect((await poll(machine, { read: [message], wait: false })).messages).toEqual([])
      expect(await world.db.$count(envelopes)).toBe(1)
    })

    test('for one device are not given to another, whatever channel it names', async () => {
      const { phone, machine } = await world.account()
      const [tablet, channel] = [await addMember(phone, 'device'), randomId()]
      await machine.sync()
      const reports = [reportTo(phone, channel), reportTo(tablet, channel), reportTo(machine, channel)]
      expect(await batch(machine, reports)).toEqual([null, null, 'forbidden'])
      const { messages } = await tablet.call(api.readReports, { id: channel, read: [reports[0].id] })
      expect([idsOf(messages), await world.db.$count(envelopes)]).toEqual([[reports[1].id], 2])
    })

    test('leave the database when their time is up', async () => {
      const { phone, machine } = await world.account()
      await batch(machine, [reportTo(phone, randomId())])
      await instruct(phone, machine)
      const kinds = async () => (await world.db.select().from(envelopes)).map(({ kind }) => kind)
      world.clock.advance(limits.reportMs)
      await expect.poll(kinds).toEqual(['instruction'])
      world.clock.advance(limits.ticketMs - limits.reportMs)
      await expect.poll(kinds).toEqual([])
    })

    test('are limited for a channel, a response and an account, and unread reports never block an instruction', async () => {
      const { phone, machine } = await world.account()
      const [crowded, heavy] = [randomId(), randomId()]
      for (let sent = 0; sent < limits.envelopesWaiting; sent += limits.batchItems) {
        await batch(
          machine,
          many(limits.batchItems, () => reportTo(phone, crowded)),
        )
      }
      expect(await batch(machine, [reportTo(phone, crowded)])).toEqual(['rate_limited'])

      const largest = reportTo(phone, heavy, limits.envelopeBytes)
      for (let n = 0; n < 6; n++) expect(await batch(machine, [{ ...largest, id: randomId() }])).toEqual([null])
      expect((await phone.call(api.readReports, { id: heavy, read: [] })).messages).toHaveLength(3)
      await world.db.update(envelopes).set({ bytes: MiB })
      expect(await batch(machine, [reportTo(phone, randomId())])).toEqual(['rate_limited'])
      expect(await outcome(instruct(phone, machine))).toBe('ok')
    })
  })

  describe('statuses', () => {
    const since = (device, statusCursor) =>
      device.call(api.readInbox, { known: {}, seq: 0, deletions: 0, statusCursor, wait: false })

    test('reach an open app, the newest for each conversation, and only those that it has a key for', async () => {
      const { phone, machine } = await world.account()
      const early = await statusOf(machine)
      await batch(machine, [early])
      const following = follow(phone, await look(phone))
      await world.holding(1)
      const conversation = randomId()
      const [older, newer] = [await statusOf(machine, conversation, 900), await statusOf(machine, conversation)]
      await batch(machine, [older, newer])
      expect((await following).statuses).toEqual([
        {
          machine: machine.self.id,
          conversation,
          status: { key: newer.status.keys[phone.self.id], box: newer.status.box },
        },
      ])

      const tablet = await addMember(phone, 'device')
      await machine.sync()
      await batch(machine, [await statusOf(machine, conversation, 500)])
      expect((await look(tablet)).statuses).toMatchObject([{ conversation }])
      expect(await batch(machine, [await statusOf(machine, conversation, limits.statusBytes)])).toEqual(['too_large'])
      await expectBytesToAddUp()
    })

    test('come in pages with no gap or repeat, and all again for a cursor from before a restore', async () => {
      const { phone, machine } = await world.account()
      const items = await Promise.all(many(120, () => statusOf(machine, randomId(), 16_000)))
      for (const part of [items.slice(0, 60), items.slice(60)]) await batch(machine, part)
      const pages = [await since(phone, 0)]
      while (pages.at(-1).statuses.length > 0) pages.push(await since(phone, pages.at(-1).statusCursor))
      expect(pages.length).toBeGreaterThan(3)
      expect(pages.flatMap((page) => page.statuses.map(({ conversation }) => conversation))).toEqual(idsOf(items))
      expect((await since(phone, pages.at(-1).statusCursor + 1)).statuses).toEqual(pages[0].statuses)
    })

    test('are deleted in every app with their conversation, and with their machine', async () => {
      const { phone, machine } = await world.account()
      const items = [await statusOf(machine), await statusOf(machine)]
      await batch(machine, items)
      const { statusCursor } = await look(phone)
      await phone.call(api.deleteThread, { id: items[0].id })
      const after = await since(phone, statusCursor)
      expect(after.statuses).toEqual([{ machine: machine.self.id, conversation: items[0].id }])
      await phone.append({ op: 'remove', member: machine.self.id })
      expect(await since(phone, after.statusCursor)).toMatchObject({
        links: [],
        statuses: [{ conversation: items[1].id }],
      })
      await expectBytesToAddUp()
    })

    test('are kept for so many conversations, and for as long as history', async () => {
      const { phone, machine } = await world.account()
      const oldest = await statusOf(machine)
      await batch(machine, [oldest])
      const [row] = await world.db.select().from(statuses)
      const filler = many(limits.conversations - 1, (_, n) => ({
        ...row,
        conversation: `${n}`,
        cursor: row.cursor + n + 1,
        bytes: 0,
        status: null,
      }))
      await insertAll(world.db, statuses, filler)
      world.clock.advance(MINUTE)
      const newest = await statusOf(machine)
      await batch(machine, [newest])
      expect(await world.db.$count(statuses)).toBe(limits.conversations)
      expect(await world.db.$count(statuses, eq(statuses.conversation, oldest.id))).toBe(0)
      await expectBytesToAddUp()

      world.clock.advance(limits.historyMs)
      await expect.poll(() => world.db.$count(statuses)).toBe(1)
      expect((await look(phone)).statuses).toMatchObject([{ conversation: newest.id }])
    })
  })

  describe('a file', () => {
    const piece = (member, id, changes) =>
      member.call(api.putFilePiece, { id, index: 0, piece: noise(1000), ...changes })
    const read = (member, id) => outcome(member.call(api.readFilePiece, { id, index: 0 }))

    test('arrives whole, also when it is sent twice, and only its sender can add to it', async () => {
      const { phone, machine } = await world.account()
      const bytes = new Uint8Array(Buffer.from(noise(limits.filePieceBytes)))
      const file = await describeFile(bytes, 'photo.jpg', 'image/jpeg')
      for (let n = 0; n < 2; n++) await uploadFile(phone, file, bytes)
      expect(await outcome(piece(machine, file.id, { index: 2 }))).toBe('forbidden')
      expect(Buffer.compare(await downloadFile(machine, file), bytes)).toBe(0)
      await expectBytesToAddUp()
      await machine.call(api.deleteFile, { id: file.id })
      expect(await read(phone, file.id)).toBe('unknown_file')
      await expectBytesToAddUp()
    })

    test("is kept as long as its sender's event, and otherwise for some minutes after its last piece", async () => {
      const { phone, machine } = await world.account()
      const [event, kept, loose, orphan, foreign, slow] = many(6, () => randomId())
      await piece(machine, kept, { event })
      await piece(machine, orphan, { event: randomId() })
      await piece(phone, foreign, { event })
      for (const id of [loose, slow]) await piece(phone, id)
      await put(machine, { ...notice, id: event })
      await phone.call(api.deleteFile, { id: kept })
      world.clock.advance(limits.fileMs - 1)
      await piece(phone, slow, { index: 1 })
      world.clock.advance(1)
      const results = () => Promise.all([kept, slow, loose, orphan, foreign].map((id) => read(phone, id)))
      await expect.poll(results).toEqual(['ok', 'ok', ...Array(3).fill('unknown_file')])
      await phone.call(api.deleteEvent, { id: event })
      expect(await read(phone, kept)).toBe('unknown_file')
      await expectBytesToAddUp()
    })

    test('makes room as an event does, but files that belong to no event get only their share', async () => {
      const { phone, machine } = await world.account()
      const [event, file] = [randomId(), randomId()]
      await piece(machine, file, { event })
      await put(machine, { ...notice, id: event })
      world.clock.advance(1)
      const later = await put(machine, notice)
      await world.db.update(filePieces).set({ bytes: limits.accountBytes })
      await world.db.update(accounts).set({ bytes: limits.accountBytes })
      await piece(phone, randomId())
      expect([await read(phone, file), await recordOf(phone, event), await stateOf(phone, later)]).toEqual([
        'unknown_file',
        undefined,
        'noted',
      ])

      await world.db.update(filePieces).set({ bytes: limits.looseFileBytes })
      expect(await outcome(piece(phone, randomId()))).toBe('rate_limited')
    })
  })

  test('a client from before links is told to upgrade with a code on which it keeps its queue, and the devices are told once', async () => {
    const { phone, machine } = await world.account()
    const browser = await subscribe(world, phone)
    const token = await signIn(machine)
    async function callAs(bearer, method, path) {
      const headers = { authorization: `Bearer ${bearer}` }
      return (
        await (
          await world.app.request(`${API_ROOT}/events/${randomId()}${path}`, { method, headers, body: '{}' })
        ).json()
      ).error
    }
    const isOutdated = async () => (await phone.call(api.readMembers, {})).members[1].outdated
    expect([(await callAs('none', 'PUT', '')).code, await isOutdated()]).toEqual(['signed_out', false])

    const calls = [
      ['PUT', ''],
      ['POST', '/wait'],
      ['POST', '/hold'],
      ['POST', '/keys'],
      ['PUT', '/receipt'],
    ]
    for (const error of await Promise.all(calls.map((call) => callAs(token, ...call)))) {
      expect(error).toMatchObject({ code: 'unavailable', detail: expect.stringContaining('too old') })
    }
    expect(await nextPush(browser)).toMatchObject({ type: 'outdated', machine: machine.self.id })
    expect([await world.db.$count(deliveries), await isOutdated()]).toEqual([1, true])
    await batch(machine, [])
    expect(await isOutdated()).toBe(false)
    // An old hook that still waits does not bring the warning back.
    expect([(await callAs(token, 'POST', '/wait')).code, await isOutdated()]).toEqual(['unavailable', false])
  })

  test('what a client from before links left open is handed back, and then closed when its machine has a link', async () => {
    const { phone, machine } = await world.account()
    const ids = [await put(machine), await put(machine), await put(machine, { request: false })]
    await world.db.update(events).set({ link: null })
    ids.push(await put(machine))
    await world.db.delete(links)
    const states = () => Promise.all(ids.map((id) => stateOf(phone, id)))

    const headers = { authorization: `Bearer ${await signIn(machine)}` }
    await world.app.request(`${API_ROOT}/events/${ids[0]}/wait`, { method: 'POST', headers, body: '{}' })
    expect(await states()).toEqual(['handed_back', 'handed_back', 'waiting', 'waiting'])
    await poll(machine, { wait: false })
    expect(await states()).toEqual(['withdrawn', 'withdrawn', 'withdrawn', 'waiting'])
    // The old client's queue may still say how one of them ended.
    await receipt(machine, ids[0], 'delivered')
    expect(await stateOf(phone, ids[0])).toBe('delivered')
  })

  test('every replica learns when each member was added and last seen, and the version of a machine', async () => {
    const addedAt = world.clock.now()
    const { phone, machine } = await world.account()
    world.clock.advance(MINUTE)
    await poll(machine, { version: '0.2.7', wait: false })
    const expected = [
      { id: phone.self.id, addedAt, outdated: false },
      { id: machine.self.id, addedAt, seenAt: addedAt + MINUTE, version: '0.2.7', outdated: false },
    ]
    expect((await phone.call(api.readMembers, {})).members).toMatchObject(expected)
    await expect
      .poll(() => {
        world.clock.advance(WRITE_BEHIND_MS)
        return world.db.$count(activity, eq(activity.version, '0.2.7'))
      })
      .toBe(1)
    const far = await through((await world.replica()).relay, phone)
    expect((await far.call(api.readMembers, {})).members).toMatchObject(expected)
  })
})
