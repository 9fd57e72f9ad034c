import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import {
  admit,
  copyFor,
  extendRoster,
  findNewcomer,
  generateKeys,
  headOf,
  prepareEvent,
  randomId,
  sealAnswer,
  sealEvent,
  sealName,
  sealReceipt,
  sendReceipt,
  signEntry,
} from '#protocol'
import { useServices } from '../hook/desk.ts'
import { joinAccount } from '../rigs/app.ts'
import { startChromium } from '../rigs/chromium.ts'
import { addMember, commandBody, draftOf, firstDevice, relayAt, send } from '../rigs/members.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { missing } from '../rigs/programs.ts'

describe.skipIf(missing('chromium'))('the app, behind a relay that lies', () => {
  const services = useServices()
  let liar, browser, app, tablet, machine, roster, phone

  beforeAll(async () => {
    ;[liar, browser] = await Promise.all([startMiddleman(services.relay.origin), startChromium()])
    tablet = await firstDevice(relayAt(services.relay.origin), services.relay.invite, 'Tablet')
    machine = await addMember(tablet, 'machine', 'build-box')
    app = await joinAccount(
      browser,
      liar.origin,
      async (code) => (await admit(tablet, await findNewcomer(tablet, code, 'device'))).check,
    )
    roster = await tablet.sync()
    phone = roster.members.at(-1).id
    await app.installed()
  })
  afterAll(() => Promise.all([browser.stop(), liar.stop()]))
  beforeEach(() => liar.lie())

  const ask = (command) => send(machine, { body: commandBody(command), conversation: command })

  /** Passes the feed through `change`, and resolves once the app has shown what came of that. */
  async function feed(change) {
    const marker = randomId()
    liar.lie(/\/inbox$/, async (_, forward) => {
      const real = await forward()
      return { ...real, ...(await change(real)) }
    })
    await app.page.reload()
    await ask(`echo ${marker}`)
    await app.card(marker).waitFor()
  }

  async function asRecord(sender, draft, at = roster) {
    const { keys, preview, body } = await sealEvent(sender, at, await prepareEvent(sender, draft))
    const now = Date.now()
    return {
      id: draft.id,
      state: 'waiting',
      reachable: true,
      tag: 'lie',
      createdAt: now,
      expiresAt: now + 60_000,
      key: keys[phone],
      preview,
      body,
    }
  }

  const adding =
    (...records) =>
    ({ changed, open }) => ({ changed: [...records, ...changed], open: [...records.map(({ id }) => id), ...open] })

  test('shows a genuine event that comes this way, and none that is forged or moved to another id', async () => {
    const impostor = { ...machine.self, keys: await generateKeys({ exportable: false }) }
    const draft = (command) => draftOf({ body: commandBody(command) })
    await feed(
      adding(
        await asRecord(machine.self, draft('echo genuine')),
        await asRecord(impostor, draft('echo false signature')),
        await asRecord(tablet.self, draft('echo false role')),
        { ...(await asRecord(machine.self, draft('echo false id'))), id: randomId() },
      ),
    )
    await app.card('echo genuine').waitFor()
    expect(await app.page.innerText('body')).not.toContain('echo false')
  })

  test('offers no Allow on a request whose body was swapped', async () => {
    const [harmful, harmless] = [
      await asRecord(machine.self, draftOf({ body: commandBody('make swapped') })),
      await asRecord(machine.self, draftOf({ body: commandBody('echo false body') })),
    ]
    await feed(adding({ ...harmful, body: harmless.body }))
    await app.card('make swapped').waitFor()
    expect(await app.button('Allow', app.card('make swapped')).count()).toBe(0)
    expect(await app.page.innerText('body')).not.toContain('echo false')
  })

  test("says Delivered only with the machine's receipt for that very answer", async () => {
    const claim = async (receiptBy, ending) => {
      const draft = draftOf()
      const event = await prepareEvent(machine.self, draft)
      const answer = copyFor(
        phone,
        await sealAnswer(
          tablet.self,
          roster,
          { id: draft.id, machine: roster.members[1], preview: event.preview },
          { kind: 'allow' },
        ),
      )
      const receipt = receiptBy && copyFor(phone, await sealReceipt(receiptBy, roster, draft.id, { ...ending, at: 1 }))
      return { ...(await asRecord(machine.self, draft)), state: 'delivered', answer, receipt }
    }
    const claims = [
      await claim(),
      await claim(tablet.self, { state: 'delivered' }),
      await claim(machine.self, { state: 'delivered', answer: 'A'.repeat(43) }),
    ]
    await feed(adding(...claims))
    for (const { id } of claims)
      expect(await (await app.openEvent(id)).getAttribute('data-status')).toMatch(/^(sent|closed)$/)
    await app.go()
  })

  test('does not reopen a request whose end it has seen', async () => {
    const { draft } = await ask('make replayed')
    await sendReceipt(machine, draft.id, { state: 'withdrawn', reason: 'terminal' })
    await expect.poll(async () => (await app.openEvent(draft.id)).getAttribute('data-status')).toBe('withdrawn')
    await app.go()
    await feed(adding(await asRecord(machine.self, draft)))
    expect(await (await app.openEvent(draft.id)).getAttribute('data-status')).toBe('withdrawn')
    await app.go()
  })

  test('shows a generic text for a push that is forged, and no button', async () => {
    const impostor = { ...machine.self, keys: await generateKeys({ exportable: false }) }
    const { id, key, preview } = await asRecord(impostor, draftOf({ body: commandBody('echo false push') }))
    const data = { type: 'event', push: randomId(), id, urgency: 'high', reminder: false, key, preview }
    await browser.deliverPush(
      liar.origin,
      JSON.stringify({ web_push: 8030, notification: { title: 'echo false title', data } }),
    )
    await expect
      .poll(() => browser.notifications(app.page))
      .toMatchObject([{ title: 'nodbell', body: 'An agent needs you.', actions: [] }])
  })

  test('adds no member that a device did not sign for, and shows nothing from it', async () => {
    const keys = await generateKeys({ exportable: false })
    const change = {
      op: 'add',
      role: 'machine',
      signKey: keys.signKey,
      sealKey: keys.sealKey,
      name: await sealName(tablet.self.accountKey, 'false-box'),
    }
    const wished = await extendRoster(roster, [await signEntry(tablet.self, roster, change)])
    const entries = [await signEntry({ ...tablet.self, keys }, roster, change)]
    const record = await asRecord(
      { ...machine.self, id: wished.members.at(-1).id, keys },
      draftOf({ body: commandBody('echo false member') }),
      wished,
    )
    let asked = 0
    liar.lie(/\/(inbox|roster)$/, async ({ path }, forward) => {
      if (path.endsWith('/inbox'))
        return forward().then((real) => ({ ...real, ...adding(record)(real), head: headOf(wished) }))
      asked++
      return { head: headOf(wished), entries }
    })
    await app.page.reload()
    await expect.poll(() => asked).toBeGreaterThan(1)
    expect(await app.page.innerText('body')).not.toContain('false')
    await app.go('#/members')
    await app.page.getByText('build-box').first().waitFor()
    expect(await app.page.getByText('false-box').count()).toBe(0)
  })
})
