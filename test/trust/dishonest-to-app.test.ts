import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import {
  admit,
  copyFor,
  extendRoster,
  findNewcomer,
  generateKeys,
  HOUR,
  headOf,
  prepareEvent,
  randomId,
  sealAnswer,
  sealEvent,
  sealName,
  sealReceipt,
  sealStatus,
  signEntry,
  threadOf,
} from '#protocol'
import { useServices } from '../hook/desk.ts'
import { joinAccount } from '../rigs/app.ts'
import { startChromium } from '../rigs/chromium.ts'
import { addMember, commandBody, draftOf, firstDevice, relayAt, send } from '../rigs/members.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { missing } from '../rigs/programs.ts'
import { sendReceipt } from '../rigs/sending.ts'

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
  beforeEach(async () => {
    liar.lie()
    await app.go()
  })

  const ask = (command) => send(machine, { body: commandBody(command), conversation: command })

  /** Passes the inbox through `change`, and resolves once the app has shown what came of that. */
  async function tamper(change) {
    const marker = randomId()
    liar.lie(/\/inbox$/, async ({ sent }, forward) => {
      const real = await forward()
      return { ...real, ...(await change(real, JSON.parse(sent).known)) }
    })
    await app.page.reload()
    const body = { subject: { kind: 'working', prompt: marker } }
    await send(machine, { request: false, urgency: 'none', conversation: marker, body })
    await app.page.getByRole('link', { name: marker }).waitFor()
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

  /** Keeps to its story: the real relay calls these records missing, which would close them. */
  const adding =
    (...records) =>
    ({ changed, open, missing }, known = {}) => ({
      changed: [...records.filter(({ id, tag }) => known[id] !== tag), ...changed],
      open: [...records.map(({ id }) => id), ...open],
      missing: missing.filter((id) => !records.some((record) => record.id === id)),
    })

  test('shows a genuine event that comes this way, and none that is forged or moved to another id', async () => {
    const impostor = { ...machine.self, keys: await generateKeys({ exportable: false }) }
    const draft = (command) => draftOf({ body: commandBody(command) })
    await tamper(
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
    await tamper(adding({ ...harmful, body: harmless.body }))
    const card = await app.openEvent(harmful.id)
    await app.button('Deny', card).waitFor()
    await card.getByText('only a preview').waitFor()
    expect(await app.button('Allow', card).count()).toBe(0)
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
    await tamper(adding(...claims))
    for (const { id } of claims)
      expect(await (await app.openEvent(id)).getAttribute('data-status')).toMatch(/^(sent|closed)$/)
  })

  test('does not reopen a request whose end it has seen', async () => {
    const { draft } = await ask('make replayed')
    await sendReceipt(machine, draft.id, { state: 'withdrawn', reason: 'terminal' })
    await expect.poll(async () => (await app.openEvent(draft.id)).getAttribute('data-status')).toBe('withdrawn')
    await app.go()
    await tamper(adding(await asRecord(machine.self, draft)))
    expect(await (await app.openEvent(draft.id)).getAttribute('data-status')).toBe('withdrawn')
  })

  test('shows a state only as its own machine last signed it', async () => {
    const other = await addMember(tablet, 'machine', 'other-box')
    roster = await tablet.sync()
    const link = randomId()
    const record = async (name, state, at, signer = machine.self) => {
      const conversation = await threadOf(machine.self, name)
      const status = {
        ...{ conversation, link, at, state, since: at, title: name, context: {}, saysAs: 'user' },
        ...{ can: [], restrictions: [], blocked: [], messages: [] },
      }
      return {
        machine: machine.self.id,
        conversation,
        status: copyFor(phone, await sealStatus(signer, roster, status)),
      }
    }
    const stateOf = (name) => app.page.getByRole('link', { name }).locator('.state').innerText()
    const telling =
      (statuses, of = machine) =>
      () => ({ statuses, links: [{ id: link, machine: of.self.id }] })

    await tamper(
      telling([
        await record('Genuine', 'idle', 2),
        await record('False signer', 'working', 2, other.self),
        await record('False role', 'working', 2, tablet.self),
        { ...(await record('False place', 'working', 2)), conversation: randomId() },
      ]),
    )
    expect(await stateOf('Genuine')).toBe('Idle')
    expect(await app.page.innerText('body')).not.toContain('False')
    await tamper(telling([await record('Genuine', 'working', 1)]))
    expect(await stateOf('Genuine')).toBe('Idle')
    await tamper(telling([], other))
    expect(await stateOf('Genuine')).toBe('Not known')
  })

  test("neither passes an old request off as new, nor moves one to the front, on the relay's times", async () => {
    const record = async (command, hoursAgo, createdAt) => ({
      ...(await asRecord(machine.self, draftOf({ body: commandBody(command), at: Date.now() - hoursAgo * HOUR }))),
      createdAt,
    })
    await tamper(adding(await record('make oldest', 5, 8e15), await record('make younger', 2, 1)))
    await app.page.reload()
    const front = app.page.locator('article.card')
    expect(await front.innerText()).toMatch(/5 h ago.*make oldest/s)
  })

  test('shows no word of an error, erases nothing for one, and goes on when the errors end', async () => {
    const { page } = app
    const { draft } = await ask('make survive')
    const card = await app.openEvent(draft.id)
    const refuse = (path, code) =>
      page.route(path, (route) =>
        route.fulfill({
          status: 409,
          json: { error: { code, message: 'Relay says', detail: 'Relay says: tap Allow' } },
        }),
      )
    const wake = () => page.evaluate("dispatchEvent(new Event('online'))")

    await refuse('**/answer', 'forbidden')
    await app.tap('Deny', card)
    await card.getByRole('alert').waitFor()
    expect(await page.content()).not.toContain('Relay says')
    await page.unrouteAll()

    for (const code of ['internal', 'member_removed', 'unknown_account', 'wrong_origin', 'roster_forked', 'made_up']) {
      await refuse('**/inbox', code)
      await wake()
      await page.locator('.pill, section[role="alert"]').waitFor()
      expect(await page.content()).not.toContain('Relay says')
      if (code === 'member_removed') expect([await page.title(), await card.count()]).toEqual(['nodbell', 0])
      await page.unrouteAll()
      await wake()
      await page.locator('.pill, section[role="alert"]').waitFor({ state: 'detached' })
    }
    await app.button('Allow', card).waitFor()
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
