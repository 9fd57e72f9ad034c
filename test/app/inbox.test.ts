import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { api, limits } from '#protocol'
import { answer, commandBody, inbox, send } from '../rigs/members.ts'
import { missing } from '../rigs/programs.ts'
import { sendReceipt } from '../rigs/sending.ts'
import { deliver, pair, startAccount } from './account.ts'
import { axeFindings } from './axe.ts'

describe.skipIf(missing('chromium'))('the app on a wide screen', () => {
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

  test('the card in front holds still while others arrive and close', async () => {
    const [mine, other] = [await ask('echo mine'), await ask('echo other')]
    const allow = app.button('Allow', app.card('echo mine'))
    await app.card('echo other').waitFor()
    await allow.hover()
    const place = await allow.boundingBox()
    const earlier = await ask('echo earlier', { at: 1 })
    await app.card('echo earlier').waitFor()
    await withdraw(other)
    await app.card('echo other').waitFor({ state: 'detached' })
    expect(await allow.boundingBox()).toEqual(place)
    expect(await page.title()).toBe('(2) nodbell')
    await Promise.all([earlier, mine].map(withdraw))
    await expect.poll(() => page.title()).toBe('nodbell')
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
    await page.locator(`[data-brief][data-event="${second.draft.id}"]`).click()
    await app.tap('Allow', page.locator(`.card[data-event="${second.draft.id}"]`))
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
    await app.card('echo offline').getByText('Not confirmed').waitFor()
    await account.relay.restart()
    await app.press('echo offline', 'Allow')
    expect(await deliver(machine, event)).toEqual({ kind: 'allow' })
    await app.card('echo offline').getByText('Delivered').waitFor()
  })

  test('a deleted conversation goes from every tab and device, and takes no other with it', async () => {
    const own = { conversation: 'docs', context: { project: 'docs', branch: 'theme', tmux: 'main:2' } }
    await tell({ kind: 'working', prompt: 'Restyle the docs' }, own)
    await tell({ kind: 'working', prompt: 'Keep me' }, { conversation: 'kept' })
    const tab = await account.browser.open(account.relay.origin)
    const rowIn = (where, name) => where.getByRole('navigation').getByRole('link', { name })
    await rowIn(tab, 'Restyle the docs').waitFor()
    await rowIn(page, 'Restyle the docs').click()
    await page.getByRole('main').getByText('main:2').waitFor()

    await app.button('Delete conversation').click()
    await ask('npm run docs', own)
    await page.getByRole('dialog').getByText('Something in it still waits').waitFor()
    await app.button('Delete').click()
    for (const where of [page, tab]) await rowIn(where, 'Restyle the docs').waitFor({ state: 'detached' })
    expect(await rowIn(tab, 'Keep me').count()).toBe(1)
    expect((await inbox(tablet)).filter(({ preview }) => preview.context.project === 'docs')).toEqual([])
    await tab.close()
  })

  test('a tab that was frozen while another caught up shows the same when it thaws', async () => {
    const closing = await ask('echo before the freeze', { conversation: 'frozen' })
    await app.card('echo before the freeze').waitFor()
    const tab = await account.browser.open(account.relay.origin)
    const cdp = await account.browser.context.newCDPSession(page)
    await cdp.send('Page.setWebLifecycleState', { state: 'frozen' })
    await withdraw(closing)
    await tell({ kind: 'working', prompt: 'Asked during the freeze' }, { conversation: 'thawed' })
    await tab.getByRole('link', { name: 'Asked during the freeze' }).waitFor()
    await tab.close()
    await cdp.send('Page.setWebLifecycleState', { state: 'active' })
    await page.getByRole('link', { name: 'Asked during the freeze' }).waitFor()
    expect(await page.title()).toBe('nodbell')
  })

  test('history that was missed is filled in page by page, and can be searched and deleted', async () => {
    await page.goto('about:blank')
    const oldest = await tell({ kind: 'message', text: `${'Long. '.repeat(400)}Ｎｅｅｄｌｅ` })
    await Promise.all(
      Array.from({ length: 2 * limits.pageEvents + 5 }, (_, n) => tell({ kind: 'message', text: `Straw ${n}` })),
    )
    await page.goto(account.relay.origin)
    await app.button('Add a device').waitFor()
    await expect.poll(() => page.keyboard.press('/').then(() => page.url())).toContain('#/search')
    await page.getByRole('searchbox').fill('straw')
    await page.getByText('105 results').waitFor()
    await page.getByRole('searchbox').fill('DEVBOX needle')
    await page.getByText('1 result').waitFor()
    expect(await axeFindings(page)).toEqual([])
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

  test('a request on Home is answered with the keyboard alone', async () => {
    await page.keyboard.press('Escape')
    await page.keyboard.press('Escape')
    const event = await ask('echo keys')
    await app.button('Allow').click({ trial: true })
    for (const key of ['j', 'Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key)
    expect(await deliver(machine, event)).toEqual({ kind: 'allow' })
  })

  test('the keyboard goes down the list, into the conversation beside it, and back', async () => {
    await tell({ kind: 'working', prompt: 'Second in the list' }, { conversation: 'second' })
    const event = await ask('echo beside', { conversation: 'second' })
    const row = page.getByRole('navigation').getByRole('link', { name: 'Second in the list' })
    await row.getByText('Needs you').waitFor()
    for (const key of ['h', 'j', 'k', 'Enter']) await page.keyboard.press(key)
    await page.getByRole('heading', { name: 'Second in the list' }).waitFor()
    await app.button('Allow').click({ trial: true })
    expect((await row.boundingBox()).x).toBeLessThan((await app.card('echo beside').boundingBox()).x)
    expect(await axeFindings(page)).toEqual([])
    for (const key of ['l', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key)
    expect(await deliver(machine, event)).toEqual({ kind: 'deny' })
    await page.keyboard.press('h')
    expect(await row.evaluate((link) => link === document.activeElement)).toBe(true)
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

  test('behind a proxy with a cookie login, it sends the cookie, and offers the login page once that has expired', async () => {
    const { context } = account.browser
    const { origin } = account.relay
    await context.route('**/api/**', async (route) => {
      const isLoggedIn = await route.request().headerValue('cookie')
      await (isLoggedIn ? route.continue() : route.fulfill({ status: 302, headers: { location: '/login' } }))
    })
    await context.route('**/?login=*', async (route) => {
      await context.addCookies([{ name: 'proxy', value: 'in', url: origin }])
      await route.continue()
    })
    await page.reload()
    await app.button('Log in').click()
    await page.getByText('All clear').waitFor()
    expect(new URL(page.url()).search).toBe('')
    expect(await page.locator('link[rel="manifest"]').getAttribute('crossorigin')).toBe('use-credentials')
    await context.unrouteAll({ behavior: 'ignoreErrors' })
  })

  test("a removed machine's request can no longer be answered", async () => {
    await ask('echo orphan')
    await app.button('Allow', app.card('echo orphan')).waitFor()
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
