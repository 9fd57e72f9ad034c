import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { MINUTE } from '#protocol'
import { commandBody, send } from '../rigs/members.ts'
import { missing } from '../rigs/programs.ts'
import { sendReceipt } from '../rigs/sending.ts'
import { deliver, startAccount } from './account.ts'
import { axeFindings } from './axe.ts'
import { bodies } from './bodies.ts'
import { playLink } from './link.ts'

describe.skipIf(missing('chromium'))('Home and a conversation, on a phone', () => {
  let account, app, page, machine, link
  const played = []
  beforeAll(async () => {
    account = await startAccount()
    ;({ app, machine } = account)
    page = app.page
    await app.button('Not now').click()
    link = await playLink(machine)
    const states = [...Array(5).fill('working'), ...Array(4).fill('idle'), 'lost', 'ended', 'ended']
    for (const [index, state] of states.entries()) {
      // Those that have ended are the most recent, and must still come last.
      const since = Date.now() - (state === 'ended' ? 1 : 5 + index) * MINUTE
      played.push(await link.converse(`Task ${index}`, { state, since, line: `Step ${index}`, can: [] }))
    }
  })
  afterEach(() => expect(account.faults).toEqual([]))
  afterAll(async () => {
    await link?.stop()
    await account?.stop()
  })

  const context = { project: 'shop', agent: 'Claude Code' }
  const ask = (command, changes) =>
    send(machine, { body: commandBody(command), conversation: 'Task 0', context, ...changes })
  const withdraw = (event) => sendReceipt(machine, event.draft.id, { state: 'withdrawn', reason: 'terminal' })
  const tell = (subject, changes) => send(machine, { request: false, urgency: 'none', body: { subject }, ...changes })
  const prompt = (text, conversation, at) => tell({ kind: 'working', prompt: text }, { conversation, context, at })
  const rows = () => page.getByRole('navigation').getByRole('listitem')
  const counts = () => page.locator('[data-count] dd').allInnerTexts()
  const topOf = async (locator) => (await locator.boundingBox()).y
  const distance = async (locator, top) => Math.abs((await topOf(locator)) - top)
  const isInView = (locator) =>
    locator.evaluate((element) => {
      const { top, bottom } = element.getBoundingClientRect()
      return top >= 0 && bottom <= innerHeight
    })
  const goHome = async () => {
    await app.go()
    await page.reload()
    await page.locator('.tally[aria-busy="false"]').waitFor()
  }

  test('with none waiting, the counts and eight conversations fit, and live ones come first', async () => {
    await tell({ kind: 'message', text: 'Backup done' }, { urgency: 'normal' })
    await page.getByRole('link', { name: 'Backup done' }).waitFor()
    await expect.poll(counts).toEqual(['0', '5', '4'])
    expect(await isInView(rows().nth(7))).toBe(true)
    expect(await rows().first().innerText()).toMatch(/^Task 0\s+Working\s+devbox \/ shop\s+[45] min\s+Step 0$/)
    expect((await page.locator('nav .state').allInnerTexts()).slice(8)).toEqual(['Idle', 'Ended', 'Ended', 'Lost'])
    expect(await axeFindings(page)).toEqual([])
  })

  test("scripts' messages have a screen of their own, and opening it marks them as read", async () => {
    const messages = page.getByRole('link', { name: 'Messages' })
    await messages.getByRole('img', { name: 'Unread' }).click()
    await app.card('Backup done').waitFor()
    expect(await axeFindings(page)).toEqual([])
    await page.getByRole('link', { name: 'Back', exact: true }).click()
    await messages.waitFor()
    await expect.poll(() => messages.getByRole('img').count()).toBe(0)
  })

  test('a request comes before twenty older urgent messages, which are dismissed together without it', async () => {
    const urgent = (n) => tell({ kind: 'message', text: `Alarm ${n}` }, { urgency: 'high' })
    await Promise.all(Array.from({ length: 20 }, (_, n) => urgent(n)))
    await app.button('Dismiss 20 notices').waitFor()
    const request = await ask('make first')
    await app.button('Allow', app.card('make first')).waitFor()
    expect(await counts()).toEqual(['21', '4', '4'])
    expect(await isInView(app.card('make first'))).toBe(true)
    expect(await axeFindings(page)).toEqual([])
    await app.button('Dismiss 20 notices').click()
    await expect.poll(counts).toEqual(['1', '4', '4'])
    await app.press('make first', 'Allow')
    expect(await deliver(machine, request)).toEqual({ kind: 'allow' })
  })

  test.each(['Home', 'the screen that a notification opens'])(
    'on %s, an answer brings the next request under the same thumb, and a double tap answers only one',
    async (where) => {
      const described = { ...bodies.command, subject: { ...bodies.command.subject, command: 'make one' } }
      const [one, two] = [await ask('', { body: described }), await ask('make two')]
      await goHome()
      if (where !== 'Home') await app.openEvent(one.draft.id)
      const allowOf = (text) => app.button('Allow', app.card(text))
      await expect.poll(() => allowOf('make one').isEnabled()).toBe(true)
      const { x, y, width, height } = await allowOf('make one').boundingBox()
      // The second tap lands at the worst moment: in the very frame in which the next button appears.
      const secondTap = page.evaluate(
        (id) =>
          new Promise((resolve) => {
            new MutationObserver((_, observer) => {
              const next = document.querySelector(`.card[data-event="${id}"] [type="submit"]`)
              if (next) resolve([observer.disconnect(), next.click()])
            }).observe(document.body, { childList: true, subtree: true })
          }),
        two.draft.id,
      )
      await page.touchscreen.tap(x + width / 2, y + height / 2)
      await secondTap
      expect(await deliver(machine, one)).toEqual({ kind: 'allow' })
      await app.card('make one').getByText('Allowed on Phone').waitFor()
      await expect.poll(() => allowOf('make two').isEnabled()).toBe(true)
      expect(await distance(allowOf('make two'), y)).toBeLessThan(4)
      await app.press('make two', 'Deny')
      expect(await deliver(machine, two)).toEqual({ kind: 'deny' })
    },
  )

  test('a card that closes by itself says so before the next takes its place, and keeps its place while it holds text', async () => {
    const [first, second, third] = [await ask('make gone'), await ask('make typed'), await ask('make last')]
    await goHome()
    await withdraw(first)
    await page.locator('.card[data-status="withdrawn"]', { hasText: 'make gone' }).waitFor()
    await app.button('Allow', app.card('make typed')).waitFor()
    await app.press('make typed', 'Deny with a reason…')
    await page.getByLabel('Reason').fill('Half a thought')
    await withdraw(second)
    await app.card('make gone').waitFor({ state: 'detached' })
    expect(await page.getByLabel('Reason').inputValue()).toBe('Half a thought')
    await withdraw(third)
  })

  test('a conversation opens at its newest, follows it, and holds still once the user has scrolled up', async () => {
    const start = Date.now() - 5 * MINUTE
    await Promise.all(Array.from({ length: 100 }, (_, n) => prompt(`Prompt number ${n}.`, 'Task 1', start + n)))
    const said = (n) => page.getByRole('main').getByText(`Prompt number ${n}.`)
    await goHome()
    await page.getByRole('link', { name: 'Task 1 Working' }).click()
    await expect.poll(() => isInView(said(99))).toBe(true)
    expect(await topOf(said(98))).toBeLessThan(await topOf(said(99)))
    await prompt('Prompt number 100.', 'Task 1', start + 100)
    await expect.poll(() => isInView(said(100))).toBe(true)
    expect(await axeFindings(page)).toEqual([])

    await page.evaluate(() => scrollTo(0, 0))
    await app.button('Go to the newest').waitFor()
    const place = await topOf(said(75))
    await app.button('Show older').click()
    await said(50).waitFor()
    await prompt('Prompt number 101.', 'Task 1', start + 101)
    await said(101).waitFor()
    await expect.poll(() => distance(said(75), place)).toBeLessThan(2)
    await app.button('Go to the newest').click()
    await expect.poll(() => isInView(said(101))).toBe(true)
  })

  test('a search hit opens its conversation at the hit, and every Back returns to where the user was', async () => {
    const back = () => page.getByRole('link', { name: 'Back', exact: true }).click()
    const scrolled = () => page.evaluate(() => Math.round(scrollY))
    await goHome()
    await page.evaluate(() => scrollTo(0, 150))
    await page.getByRole('link', { name: 'Search' }).dispatchEvent('click')
    await page.getByRole('searchbox').fill('prompt number')
    await app.button('Show more (52)').click()
    const hit = page.getByRole('link', { name: 'Prompt number 20.' })
    await hit.scrollIntoViewIfNeeded()
    const inResults = await scrolled()
    await hit.click()

    const inChat = page.locator('[data-start]').getByText('Prompt number 20.')
    await expect.poll(() => isInView(inChat)).toBe(true)
    const place = await topOf(inChat)
    await inChat.click()
    await app.card('Prompt number 20.').waitFor()
    await back()
    await expect.poll(() => distance(inChat, place)).toBeLessThan(2)
    await back()
    await expect.poll(scrolled).toBe(inResults)
    expect(await page.getByRole('searchbox').inputValue()).toBe('prompt number')
    await page.goBack()
    await expect.poll(scrolled).toBe(150)
  })

  test('the line of a file shows the end of its path, and its card shows all of it', async () => {
    const event = await send(machine, { body: bodies.file, conversation: 'Task 3', context })
    await app.go()
    await rows().getByText('…/cart/total.ts', { exact: true }).waitFor()
    await app.card('/srv/shop/src/cart/').waitFor()
    await withdraw(event)
  })

  test("a finished turn's notification opens its conversation, which shows that another one waits", async () => {
    const { draft } = await tell(bodies.finished.subject, { conversation: 'Task 3', context, urgency: 'normal' })
    await app.go(`#/event/${draft.id}`)
    await page.getByRole('heading', { name: 'Task 3' }).waitFor()
    const [own, other] = [await ask('make here', { conversation: 'Task 3' }), await ask('make elsewhere')]
    await app.card('make here').waitFor()
    await app.button('1 waiting').waitFor()
    const [pill, head] = await Promise.all(
      [app.button('1 waiting'), page.locator('.chat-head')].map((part) => part.boundingBox()),
    )
    expect(pill.y + pill.height).toBeLessThan(head.y + head.height)
    expect(await axeFindings(page)).toEqual([])
    await app.button('1 waiting').click()
    await app.card('make elsewhere').waitFor()
    await Promise.all([own, other].map(withdraw))
    await (await app.openEvent(draft.id)).waitFor()
    await app.go()
  })

  test('a state follows its status, and is not known while the relay or the link is away', async () => {
    const row = rows().filter({ hasText: 'Task 2' })
    await played[2].update({ state: 'idle', since: Date.now(), line: 'All green' })
    await row.getByText('All green').waitFor()
    expect(await row.locator('.state').innerText()).toBe('Idle')

    await page.route('**/inbox', (route) => route.abort())
    await page.reload()
    await row.getByText('Not known').waitFor()
    expect(await counts()).toEqual(['0', '–', '–'])
    await page.unrouteAll({ behavior: 'ignoreErrors' })
    await row.getByText('Idle').waitFor()

    await link.stop()
    await row.getByText('Not known').waitFor()
    expect(await counts()).toEqual(['0', '0', '0'])
    expect(await rows().getByText('Ended').count()).toBe(2)
  })
})
