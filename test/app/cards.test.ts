import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { commandBody, send } from '../rigs/members.ts'
import { missing } from '../rigs/programs.ts'
import { sendReceipt } from '../rigs/sending.ts'
import { answerTo, deliver, startAccount } from './account.ts'
import { axeFindings } from './axe.ts'
import { bodies } from './bodies.ts'

describe.skipIf(missing('chromium'))('cards', () => {
  let account, app, machine
  beforeAll(async () => {
    account = await startAccount({ screen: 'small-phone' })
    ;({ app, machine } = account)
  })
  afterEach(() => expect(account.faults).toEqual([]))
  afterAll(() => account?.stop())

  async function open(body, changes = {}) {
    const event = await send(machine, { body, ...changes })
    // A request that is left waiting would take the screen after the next test's answer.
    onTestFinished(async () => {
      await sendReceipt(machine, event.draft.id, { state: 'withdrawn', reason: 'gone' }).catch(() => {})
    })
    const card = await app.openEvent(event.draft.id)
    await card.waitFor()
    const press = async (...names) => {
      for (const name of names) await app.tap(name, card)
    }
    return { event, card, press, shows: (text) => card.getByText(text).first().waitFor() }
  }

  test('an answer is sent at the tap, and delivered only once the machine says so', async () => {
    const { event, card, press, shows } = await open(bodies.flagged)
    for (const text of ['git push --force', 'Runs as root', '/srv/shop', '120000']) await shows(text)
    await press('Allow')
    const { decision, hash } = await answerTo(machine, event)
    expect(decision).toEqual({ kind: 'allow' })
    await shows('Sent, waiting for the machine')
    expect(await card.innerText()).not.toContain('Delivered')
    await sendReceipt(machine, event.draft.id, { state: 'delivered', answer: hash })
    await shows('Delivered')
    await shows('Allowed on Phone')
  })

  test.each([
    ['file', ['Deny'], { kind: 'deny' }],
    ['tool', ['Allow'], { kind: 'allow' }],
    ['plan', ['Approve'], { kind: 'allow' }],
    ['confirm', ['Yes'], { kind: 'allow' }],
    ['command', ['More options', 'Deny and stop'], { kind: 'deny', stop: true }],
  ])('on a %s, %j sends %j', async (kind, buttons, decision) => {
    const { event, press } = await open(bodies[kind])
    await press(...buttons)
    expect(await deliver(machine, event)).toEqual(decision)
  })

  test.each([
    ['command', 'Edit and allow…', 'Command', 'Allow', { kind: 'allow', command: 'そう "so"' }],
    ['file', 'Deny with a reason…', 'Reason', 'Deny', { kind: 'deny', reason: 'そう "so"' }],
    ['plan', 'Send back with comments…', 'Comments', 'Send back', { kind: 'deny', reason: 'そう "so"' }],
  ])('on a %s, "%s" sends what was typed', async (kind, option, field, button, decision) => {
    const { event, card, press, shows } = await open(bodies[kind])
    await press('More options', option)
    await card.getByLabel(field, { exact: true }).fill('そう "so"')
    await press(button)
    expect(await deliver(machine, event)).toEqual(decision)
    await shows('Delivered')
    await shows('そう "so"')
  })

  test('always allow words each rule plainly, and ticks only the narrowest', async () => {
    const { event, card, press, shows } = await open(bodies.command)
    await press('More options', 'Always allow…')
    await shows('Run any command that starts with npm run migrate')
    await shows('Saved in .claude/settings.local.json')
    expect(await card.getByLabel('Give access to the folder /srv/shared').isChecked()).toBe(false)
    await press('Always allow')
    expect(await deliver(machine, event)).toEqual({ kind: 'allow', rules: [0] })
  })

  test('questions are sent only when each has an answer', async () => {
    const { event, card, press, shows } = await open(bodies.questions)
    const ownAnswer = card.getByLabel('Your own answer').first()
    const lineOf = () => ownAnswer.evaluate((box) => getComputedStyle(box).textDecorationLine)
    await ownAnswer.fill('Files')
    await card.getByLabel('Redis').check()
    await expect.poll(lineOf).toBe('line-through')
    await ownAnswer.clear()
    await card.getByLabel('Redis').check()
    await expect.poll(lineOf).toBe('none')
    await shows('To send, answer “Which clients matter?”')
    expect(await app.button('Send').isDisabled()).toBe(true)
    await card.getByLabel('iOS').check()
    await card.getByLabel('Your own answer').last().fill('腕時計\nとテレビ')
    await press('Send')
    expect(await deliver(machine, event)).toEqual({ kind: 'choose', answers: [['Redis'], ['iOS', '腕時計\nとテレビ']] })
  })

  test('a form keeps its defaults, marks a value out of bounds, and leaves out what is empty', async () => {
    const { event, card, press } = await open(bodies.form)
    await card.getByLabel('Europe').check()
    await card.getByRole('textbox', { name: 'Replicas' }).fill('12')
    await card.locator('[aria-invalid="true"]').waitFor()
    await card.getByRole('textbox', { name: 'Replicas' }).fill('3')
    await press('Send')
    expect(await deliver(machine, event)).toEqual({ kind: 'fill', values: ['eu', 3, true, null] })
    const closed = await app.openEvent(event.draft.id)
    await closed.getByText('Delivered').waitFor()
    expect(await closed.getByRole('textbox', { name: 'Replicas' }).inputValue()).toBe('3')
    expect(await closed.getByLabel('Europe').isChecked()).toBe(true)
  })

  test('a finished turn shows its message, how long it took and what still runs', async () => {
    const { card, shows } = await open(bodies.finished, { request: false, urgency: 'normal' })
    for (const text of ['12 min 34 s', 'npm run dev']) await shows(text)
    await card.getByRole('link', { name: 'https://git.example/shop/pull/482' }).waitFor()
  })

  test('an edited command gets warnings of its own', async () => {
    const { card, press, shows } = await open(bodies.command)
    await press('More options', 'Edit and allow…')
    await card.getByLabel('Command', { exact: true }).fill('sudo rm -rf /srv')
    for (const text of ['Runs as root', 'Deletes recursively']) await shows(text)
  })

  test('a number that would be rounded is not sent, and the card says why', async () => {
    const fields = [{ name: 'Order', type: 'integer', required: true }]
    const { card, shows } = await open({ subject: { ...bodies.form.subject, fields } })
    await card.getByRole('textbox').fill('1234567890123456789')
    for (const text of ['too many digits', 'To send, correct “Order”']) await shows(text)
    expect(await app.button('Send').isDisabled()).toBe(true)
  })

  test('a plan can be approved into a mode', async () => {
    const { event, press } = await open(bodies.plan)
    await press('More options', 'Approve, and accept edits')
    expect(await deliver(machine, event)).toEqual({ kind: 'allow', rules: [1] })
  })

  test.each([
    ['a question', bodies.questions, [], 'Your own answer'],
    ['a form', bodies.form, [], 'Release note'],
    ['an edited command', bodies.command, ['More options', 'Edit and allow…'], 'Command'],
    ['a reason', bodies.file, ['More options', 'Deny with a reason…'], 'Reason'],
  ])('the box of %s stays, with its text and its focus, when the card closes', async (_, body, buttons, name) => {
    const { event, card, press, shows } = await open(body)
    await press(...buttons)
    const box = card.getByRole('textbox', { name }).first()
    await box.fill('half a')
    await sendReceipt(machine, event.draft.id, { state: 'withdrawn', reason: 'terminal' })
    await shows('What you typed was not sent')
    await app.page.keyboard.type(' thought')
    await app.page.reload()
    expect(await box.inputValue()).toBe('half a thought')
    await press('Discard')
    await expect.poll(() => card.getByRole('textbox', { disabled: false }).count()).toBe(0)
  })

  test.each([
    ['reached the relay', true],
    ['did not reach it', false],
  ])('an answer whose call broke off is not confirmed until it is known that it %s', async (_, arrives) => {
    const { event, card, press, shows } = await open(bodies.confirm)
    let isCut = true
    await app.page.route('**/api/**', async (route) => {
      if (!isCut) return route.continue()
      if (arrives && route.request().url().endsWith('/answer')) await route.fetch()
      await route.abort()
    })
    // A reload ends the poll that is under way, which would still bring the news.
    await app.page.reload()
    await press('Yes')
    await shows('Not confirmed')
    await app.page.reload()
    await shows('Not confirmed')
    expect(await card.getByRole('button').count()).toBe(0)
    isCut = false
    if (!arrives) await press('No')
    expect(await deliver(machine, event)).toEqual({ kind: arrives ? 'allow' : 'deny' })
    await app.page.unrouteAll({ behavior: 'ignoreErrors' })
  })

  test("the agent's reason is set apart from the request, and a deadline counts down", async () => {
    const { card, shows } = await open(bodies.escalated)
    await shows('Why it asks: It would publish a package')
    expect(await card.locator('.why').innerText()).toContain('**All green**')
    expect(await card.locator('.lines').innerText()).toBe('npm publish')
    const first = await card.getByRole('timer').innerText()
    expect(first).toMatch(/gives up in (2 min|1 min \d+ s)/)
    await expect.poll(() => card.getByRole('timer').innerText(), { timeout: 5000 }).not.toBe(first)
  })

  test.each([
    ['command', 'arguments', 'did not pass on all', ['Deny', 'More options', 'Deny with a reason…', 'Deny and stop']],
    ['questions', 'same_questions', 'the same text', ['Decline']],
  ])('a %s that is not shown whole says why, and can only be denied', async (kind, incomplete, text, buttons) => {
    const { card, press, shows } = await open({ ...bodies[kind], incomplete })
    await shows(text)
    if (buttons.length > 1) await press('More options')
    await expect.poll(() => card.getByRole('button').allInnerTexts()).toEqual(buttons)
  })

  test.each([
    ['oversized', '3.2 MiB'],
    ['unknown', '"runAs":"root"'],
  ])('an %s request offers only Deny', async (kind, text) => {
    const { card, shows } = await open(bodies[kind])
    await shows(text)
    expect(await card.getByRole('button').allInnerTexts()).toEqual(['Deny'])
  })

  test('arguments nested thousands deep are shown raw, and do not jam the inbox', async () => {
    const deep = JSON.parse(`${'['.repeat(2000)}${']'.repeat(2000)}`)
    const { card, shows } = await open({ subject: { kind: 'tool', tool: 'nest', arguments: { deep } } })
    await shows('shown raw')
    expect(await card.locator('footer').getByRole('button').allInnerTexts()).toEqual(['Deny'])
  })

  test('a request that nobody waited on says so, and has no buttons', async () => {
    const { card, shows } = await open(bodies.command, { request: false, urgency: 'normal', late: true })
    await shows('went on without an answer')
    await shows('Arrived late')
    expect(await card.getByRole('button').count()).toBe(0)
  })

  test.each([
    ['withdrawn', 'terminal', 'Answered in the terminal'],
    ['expired', 'timed_out', 'time-out denied it'],
    ['handed_back', 'stepped_aside', 'Answer in the terminal'],
  ])('a request that is %s loses its buttons and says why', async (state, reason, text) => {
    const { event, shows } = await open(bodies.command)
    await sendReceipt(machine, event.draft.id, { state, reason })
    await shows(text)
    expect(await app.button('Allow').count()).toBe(0)
  })

  test('an answer that the machine refuses can be given again', async () => {
    const { event, press, shows } = await open(bodies.confirm)
    await press('Yes')
    await answerTo(machine, event)
    await sendReceipt(machine, event.draft.id, { state: 'waiting', reason: 'passkey_required' })
    await shows('The machine refused the last answer.')
    await press('No')
    expect(await deliver(machine, event)).toEqual({ kind: 'deny' })
  })

  test('in its conversation, a request that is over takes one line, which opens on a tap', async () => {
    const event = await send(machine, { conversation: 'folding' })
    await app.go(`#/conversation/${machine.self.id}.${event.preview.thread}`)
    await app.tap('Allow', app.page.locator('.chat'))
    await deliver(machine, event)
    const line = app.page.getByRole('button', { name: 'Allowed npm test on Phone' })
    expect((await line.boundingBox()).height).toBeLessThan(45)
    expect(await app.page.getByRole('article').count()).toBe(0)
    await line.click()
    await app.card('/srv/shop').getByText('Delivered').waitFor()
  })

  test('a request that slides down the screen, because a later one has folded, takes no tap at first', async () => {
    const own = { conversation: 'sliding' }
    const first = await send(machine, { ...own, body: commandBody('echo first\n'.repeat(20)) })
    const second = await send(machine, own)
    const withdraw = ({ draft }) => sendReceipt(machine, draft.id, { state: 'withdrawn', reason: 'terminal' })
    onTestFinished(() => withdraw(first))
    await app.go(`#/conversation/${machine.self.id}.${first.preview.thread}`)
    await expect.poll(() => app.button('Allow').and(app.page.locator(':enabled')).count()).toBe(2)
    await app.page.evaluate(() => scrollTo(0, document.documentElement.scrollHeight))
    const allow = app.button('Allow', app.card('echo first'))
    await expect.poll(() => allow.isEnabled()).toBe(true)
    const before = await allow.boundingBox()
    const states = await allow.evaluateHandle((button) => {
      const seen = []
      new MutationObserver(() => seen.push(button.disabled)).observe(button, { attributeFilter: ['disabled'] })
      return seen
    })
    await withdraw(second)
    await expect.poll(async () => (await allow.boundingBox()).y).toBeGreaterThan(before.y + 100)
    await expect.poll(() => states.jsonValue()).toEqual([true, false])
  })

  test('an option that approves at one tap takes none just after it has appeared', async () => {
    const { card } = await open(bodies.plan)
    const disabled = await app.button('More options', card).evaluate(async (more) => {
      more.click()
      await new Promise(requestAnimationFrame)
      return more.nextElementSibling.disabled
    })
    expect(disabled).toBe(true)
  })

  test('hidden characters are spelled out', async () => {
    const { card } = await open(commandBody('echo ok\u202e\u001b[2K\r\u200b'))
    await expect
      .poll(() => card.locator('mark').allInnerTexts())
      .toEqual(['⟨U+202E⟩', '⟨U+001B⟩', '⟨U+000D⟩', '⟨U+200B⟩'])
  })

  test("the end of a command's line is marked, so that it cannot pass for a wrapped one", async () => {
    const { card, shows } = await open(commandBody('echo\n  reboot'))
    await shows('/srv/shop')
    const marks = (lines) => lines.map((line) => getComputedStyle(line, '::after').content)
    expect(await card.locator('.lines > * > *').evaluateAll(marks)).toEqual(['" ↵"', 'none'])
  })

  test('hostile Markdown runs nothing, fetches nothing and hides nothing', async () => {
    const markdown = [
      '# Plan\n<img src=x onerror="document.title=1"><!-- one -->',
      '![two](https://example.com/three.png "four") [five](javascript:six) [https://good.example](https://seven.example)',
      '[eight]: https://example.com "nine"\n[eight]: https://example.com "twelve"',
      '| a |\n| - |\n| b | ten |',
      '```sh eleven\nls\n```',
    ].join('\n\n')
    const { card } = await open({ subject: { kind: 'plan', markdown } })
    await card.getByRole('heading', { name: 'Plan' }).waitFor()
    const text = await card.innerText()
    for (const word of 'onerror one two three four five six seven eight nine ten eleven twelve'.split(' '))
      expect(text).toContain(word)
    expect(await card.locator('img, script, a[href^="javascript"]').count()).toBe(0)
  })

  test.each([
    ['deep', `${'> '.repeat(30)}rm -rf data`],
    ['wide', `${'| w '.repeat(39)}| rm -rf data |\n${'| - '.repeat(40)}|`],
  ])('Markdown that is too %s for the screen stays inside its card', async (_, part) => {
    const { card, shows } = await open({ subject: { kind: 'plan', markdown: `${'Step.\n\n'.repeat(40)}${part}` } })
    await shows('rm -rf data')
    const [{ x, width }, edge] = [await card.getByText('rm -rf data').boundingBox(), await card.boundingBox()]
    expect(width).toBeGreaterThan(50)
    expect(x + width).toBeLessThan(edge.x + edge.width)
  })

  test('the steps of a plan keep the numbers that they were given', async () => {
    const { card } = await open({ subject: { kind: 'plan', markdown: '1. Back up\n3. Migrate\n7. Drop' } })
    await expect
      .poll(() => card.locator('li').evaluateAll((items) => items.map(({ value }) => value)))
      .toEqual([1, 3, 7])
  })

  test('a list number of four digits is not clipped', async () => {
    const { card, shows } = await open({ subject: { kind: 'plan', markdown: '9998. Back up\n9999. Migrate' } })
    await shows('Migrate')
    const [list, item] = [await card.locator('ol').boundingBox(), await card.locator('li').first().boundingBox()]
    const number = await card
      .locator('li')
      .first()
      .evaluate((step) => {
        const context = document.createElement('canvas').getContext('2d')
        context.font = getComputedStyle(step).font
        return context.measureText('9998. ').width
      })
    expect(item.x - list.x).toBeGreaterThanOrEqual(number)
  })

  test("a plan's source is one tap away", async () => {
    const { card, press, shows } = await open(bodies.plan)
    await card.getByRole('table').waitFor()
    await press('Source')
    await shows('a coupon **twice** after')
  })

  test('a diff gets syntax colours, and keeps its text', async () => {
    const { card } = await open(bodies.file)
    await card.locator('.added [data-syntax="keyword"]', { hasText: 'const' }).waitFor()
    expect(await card.locator('.diff > * > *').allTextContents()).toEqual(
      bodies.file.subject.diff.trimEnd().split('\n'),
    )
  })

  test('"Skip to the end" brings the buttons into view when the lines wrap', async () => {
    const lines = Array.from({ length: 450 }, (_, line) => `+${`word${line} `.repeat(20)}`)
    const { card, press } = await open({ subject: { ...bodies.file.subject, diff: lines.join('\n') } })
    await press('Skip to the end')
    await card.locator('.far > div').last().getByText('word449').waitFor()
    const bottom = () => app.button('Allow', card).evaluate((button) => button.getBoundingClientRect().bottom)
    await card.locator('[type="submit"]:enabled').waitFor()
    expect(await bottom()).toBeLessThanOrEqual(568)
    expect(await bottom()).toBeGreaterThan(300)
  })

  test('a diff shows the headings that say what is deleted or moved', async () => {
    const diff = '@@ Delete /p/x\n@@ Move /p/a to /p/b\n@@\n-one\n+two\n'
    const { card } = await open({ subject: { kind: 'file', action: 'edit', path: '/p/x, /p/a, /p/b', diff } })
    await expect
      .poll(() => card.locator('.caption').allInnerTexts())
      .toEqual(['@@ Delete /p/x', '@@ Move /p/a to /p/b'])
  })

  test('an argument is shown whatever its name or value', async () => {
    const values = JSON.parse('{"__proto__":"first","constructor":"second","dryRun":false,"prefix":""}')
    const { card } = await open({ subject: { kind: 'tool', tool: 'odd', arguments: values } })
    await expect
      .poll(() => card.innerText())
      .toMatch(/__proto__.*first.*constructor.*second.*dryRun.*false.*prefix.*""/s)
  })

  test('a failure says which agent failed, and why', async () => {
    const context = { project: 'shop', agent: 'Codex CLI' }
    const { card, shows } = await open(bodies.failed, { request: false, urgency: 'none', context })
    await shows('Rate limit reached')
    expect(await card.innerText()).toContain('Codex CLI')
  })

  test('a tap that is lost to a button on the move is made again by the rig', async () => {
    const { event, card, press } = await open(bodies.confirm)
    await app.button('Yes', card).evaluate((button: HTMLButtonElement) => {
      button.onpointerdown = () => {
        Object.assign(button, { disabled: true, onpointerdown: null })
        addEventListener('pointerup', () => setTimeout(() => button.removeAttribute('disabled')), { once: true })
      }
    })
    await press('Yes')
    expect(await deliver(machine, event)).toEqual({ kind: 'allow' })
  })

  test('Allow waits for the whole of a large diff, and follows its last line', async () => {
    const lines = Array.from({ length: 24_000 }, (_, line) => `+const value${line} = compute(${line})`)
    const held = new Promise((resolve) => app.page.route('**/body', resolve))
    const { card, press, shows } = await open({
      subject: { ...bodies.file.subject, diff: `@@ -0,0 +1 @@\n${lines.join('\n')}` },
    })
    await shows('Loading the rest')
    expect(await card.getByRole('button').allInnerTexts()).toEqual(['Deny'])
    await (await held).continue()
    await press('Skip to the end')
    const [last, allow] = [card.getByText(lines.at(-1), { exact: true }), card.locator('[type="submit"]')]
    await expect.poll(async () => (await last.boundingBox()).y < (await allow.boundingBox()).y).toBe(true)
    expect((await allow.boundingBox()).y).toBeLessThan(568)
    expect((await card.textContent()).match(/compute/g)).toHaveLength(lines.length)
    expect(await card.locator('*').count()).toBeLessThan(2000)
    await app.button('Delete event').click()
    await app.button('Delete').click()
    await card.waitFor({ state: 'detached' })
  })

  test.each(['light', 'dark'])('every kind of card passes axe at 320 px, in %s', async (colorScheme) => {
    await app.page.emulateMedia({ colorScheme })
    for (const [kind, body] of Object.entries(bodies)) {
      await send(machine, {
        body,
        conversation: colorScheme,
        context: { project: colorScheme },
        request: !['failed', 'attention', 'message'].includes(kind),
      })
    }
    await app.go()
    await app.page.getByRole('link', { name: `devbox / ${colorScheme}` }).click()
    await expect.poll(() => app.page.getByRole('article').count()).toBe(Object.keys(bodies).length)
    await app.page.getByLabel('Redis').check()
    expect(await axeFindings(app.page)).toEqual([])
  })
})
