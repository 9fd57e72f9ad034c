import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { api, limits, sendReceipt } from '#protocol'
import { answer, commandBody, inbox, send } from '../rigs/members.ts'
import { missing } from '../rigs/programs.ts'
import { deliver, pair, startAccount } from './account.ts'
import { seriousFindings } from './axe.ts'

describe.skipIf(missing('chromium'))('the inbox', () => {
  let account, app, page, machine, tablet
  beforeAll(async () => {
    account = await startAccount({ screen: 'desktop' })
    ;({ app, machine } = account)
    page = app.page
    tablet = await pair(account.relay.origin, 'Tablet', app.addDevice, 'device')
    await app.installed()
  })
  afterEach(() => expect(account.faults).toEqual([]))
  afterAll(() => account?.stop())

  const ask = (command, changes) => send(machine, { body: commandBody(command), ...changes })
  const withdraw = (event) => sendReceipt(machine, event.draft.id, { state: 'withdrawn', reason: 'terminal' })
  const tell = (subject, changes) => send(machine, { request: false, urgency: 'none', body: { subject }, ...changes })

  test('buttons stay where they are while cards arrive and close', async () => {
    const [above, mine] = [await ask('echo above'), await ask('echo mine')]
    const allow = app.button('Allow', app.card('echo mine'))
    await app.button('Allow', app.card('echo above')).hover()
    await allow.hover()
    const place = await allow.boundingBox()
    const later = await ask('echo later')
    await app.button('Allow', app.card('echo later')).waitFor()
    await withdraw(above)
    await app.card('echo above').getByText('Withdrawn').waitFor()
    expect(await allow.boundingBox()).toEqual(place)
    expect(await page.title()).toBe('(2) nodbell')
    await Promise.all([mine, later].map(withdraw))
  })

  test('a button that has just appeared takes no tap', async () => {
    const atFirstSight = page.waitForFunction(() => {
      const card = [...document.querySelectorAll('article')].find(({ textContent }) =>
        textContent.includes('echo sudden'),
      )
      const allow = card?.querySelector('[type="submit"]')
      return allow && { disabled: allow.disabled }
    })
    const event = await ask('echo sudden')
    expect(await (await atFirstSight).jsonValue()).toEqual({ disabled: true })
    await withdraw(event)
  })

  test('of two identical requests, an answer reaches only its own', async () => {
    const [first, second] = [await ask('echo twin'), await ask('echo twin')]
    await app.tap('Allow', page.locator(`[data-event="${second.draft.id}"]`))
    expect(await deliver(machine, second)).toEqual({ kind: 'allow' })
    await app.press('echo twin', 'Deny')
    expect(await deliver(machine, first)).toEqual({ kind: 'deny' })
  })

  test('when another device answers first, the card says who did and how', async () => {
    const event = await ask('echo race')
    const held = new Promise((resolve) => page.route('**/answer', resolve, { times: 1 }))
    await app.press('echo race', 'Allow')
    const route = await held
    await answer(tablet, event.draft.id, { kind: 'deny', reason: 'Not today' })
    await route.continue()
    for (const text of ['Another answer came first', 'Denied on Tablet', 'Not today'])
      await app.card('echo race').getByText(text).waitFor()
    expect(await deliver(machine, event)).toMatchObject({ kind: 'deny' })
  })

  test('offline, it opens with what it has, says so, and shows no answer as sent', async () => {
    const event = await ask('echo offline')
    await app.button('Allow', app.card('echo offline')).waitFor()
    await account.relay.kill()
    await page.reload()
    await page.getByText('Offline', { exact: true }).waitFor()
    await app.press('echo offline', 'Allow')
    await page.getByText('Your answer was not sent.').waitFor()
    expect(await app.card('echo offline').getAttribute('data-status')).toBe('waiting')
    await account.relay.restart()
    await app.press('echo offline', 'Allow')
    expect(await deliver(machine, event)).toEqual({ kind: 'allow' })
    await app.card('echo offline').getByText('Delivered').waitFor()
  })

  test('a conversation shows its prompt, its place and whether it works, waits or is done', async () => {
    const own = { conversation: 'docs', context: { project: 'docs', branch: 'theme', tmux: 'main:2' } }
    const row = page.getByRole('navigation').getByRole('link', { name: 'Restyle the docs' })
    await tell({ kind: 'working', prompt: 'Restyle the docs' }, own)
    await expect.poll(() => row.textContent()).toMatch(/Working.*theme.*main:2/)
    const event = await ask('npm run docs', own)
    await row.getByText('Waiting').waitFor()
    await withdraw(event)
    await tell({ kind: 'finished', message: 'Restyled.', running: [] }, { ...own, urgency: 'normal' })
    await row.getByText('Done').waitFor()
    await app.card('Restyled.').waitFor()

    await row.click()
    await app.card('npm run docs').getByText('Answered in the terminal').waitFor()
    await app.button('Delete conversation').click()
    await app.button('Delete').click()
    await row.waitFor({ state: 'detached' })
    expect((await inbox(tablet)).filter(({ preview }) => preview.context.project === 'docs')).toEqual([])
  })

  test('history that was missed is filled in page by page, and can be searched and deleted', async () => {
    await page.goto('about:blank')
    const oldest = await tell({ kind: 'message', text: `${'Long. '.repeat(400)}Ｎｅｅｄｌｅ` })
    await Promise.all(
      Array.from({ length: 2 * limits.pageEvents + 5 }, (_, n) => tell({ kind: 'message', text: `Straw ${n}` })),
    )
    await page.goto(account.relay.origin)
    await page.getByRole('heading', { name: 'Needs you' }).waitFor()
    await expect.poll(() => page.keyboard.press('/').then(() => page.url())).toContain('#/search')
    await page.getByRole('searchbox').fill('straw')
    await page.getByText('105 results').waitFor()
    await page.getByRole('searchbox').fill('DEVBOX needle')
    await page.getByText('1 result').waitFor()
    expect(await seriousFindings(page)).toEqual([])
    await tablet.call(api.deleteEvent, { id: oldest.draft.id })
    await page.getByText('Nothing found').waitFor()
  })

  test('search says when it has read only the start of a large event, and fetches the rest on request', async () => {
    await tell({ kind: 'message', text: `${'Long. '.repeat(limits.inlineBodyBytes)}Thimble` })
    await page.getByRole('searchbox').fill('thimble')
    await page.getByText('only the start of 1 large event').waitFor()
    await app.button('Download and search').click()
    await page.getByText('1 result').waitFor()
    expect(await app.button('Download and search').count()).toBe(0)
  })

  test('a request is answered with the keyboard alone', async () => {
    await page.getByRole('link', { name: 'Inbox' }).press('Enter')
    const event = await ask('echo keys')
    await app.button('Allow').click({ trial: true })
    for (const key of ['j', 'Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key)
    expect(await deliver(machine, event)).toEqual({ kind: 'allow' })
  })

  test('a request whose machine is out of reach says so, and keeps its buttons', async () => {
    await page.route('**/inbox', async (route) => {
      const json = await (await route.fetch({ postData: { ...route.request().postDataJSON(), wait: false } })).json()
      await route.fulfill({
        json: { ...json, changed: json.changed.map((record) => ({ ...record, reachable: false })) },
      })
    })
    await page.goto('about:blank')
    const event = await ask('echo asleep')
    await page.goto(account.relay.origin)
    await app.card('echo asleep').getByText('Machine not reachable').waitFor()
    await page.unrouteAll({ behavior: 'ignoreErrors' })
    await app.press('echo asleep', 'Allow')
    expect(await deliver(machine, event)).toEqual({ kind: 'allow' })
  })

  test('cards that have closed never keep a waiting request off the top', async () => {
    const closing = await Promise.all(Array.from({ length: 20 }, () => ask('echo crowd')))
    await expect.poll(() => app.card('echo crowd').count()).toBeGreaterThan(15)
    await page.clock.install()
    const event = await ask('echo buried')
    await Promise.all(closing.map(withdraw))
    await app.card('echo buried').waitFor()
    await expect.poll(() => page.title()).toBe('(1) nodbell')
    await expect
      .poll(() => page.clock.fastForward(30_000).then(() => page.getByRole('article').first().innerText()))
      .toContain('echo buried')
    await withdraw(event)
  })

  test('back from the background, it does not say that all is clear until the relay has', async () => {
    await page.reload()
    await page.getByText('All clear').waitFor()
    await page.route('**/inbox', () => {})
    const wake = () => page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    await wake()
    await page.getByText('Checking…').waitFor()
    await page.unrouteAll({ behavior: 'ignoreErrors' })
    await wake()
    await page.getByText('All clear').waitFor()
  })

  test('a changed address, a fork and an app that is too old each say which', async () => {
    const headings = {
      wrong_origin: 'address has changed',
      roster_forked: 'lists disagree',
      client_too_old: 'too old for the relay',
    }
    for (const [code, name] of Object.entries(headings)) {
      await page.route('**/inbox', (route) => route.fulfill({ status: 409, json: { error: { code, message: '' } } }))
      await page.evaluate("dispatchEvent(new Event('online'))")
      await page.getByRole('heading', { name }).waitFor()
    }
    await page.unrouteAll()
    await app.button('Update').click()
    await page.getByText('All clear').waitFor()
  })

  test("a removed machine's request can no longer be answered", async () => {
    await ask('echo orphan')
    await app.card('echo orphan').waitFor()
    await tablet.append({ op: 'remove', member: machine.self.id })
    await app.card('echo orphan').getByText('Its machine was removed').waitFor()
    expect(await app.button('Allow').count()).toBe(0)
  })

  test('when the browser takes its storage away, it starts again rather than stay cut off', async () => {
    const cdp = await account.browser.context.newCDPSession(page)
    await cdp.send('Storage.clearDataForOrigin', { origin: account.relay.origin, storageTypes: 'indexeddb' })
    await app.button('Get started').waitFor()
    // What was under way when the storage went has failed, as it must.
    account.faults.length = 0
  })
})
