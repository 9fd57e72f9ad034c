import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { api, limits, randomId } from '#protocol'
import { commandBody, send } from '../rigs/members.ts'
import { startNotificationDaemon } from '../rigs/notification-daemon.ts'
import { missing } from '../rigs/programs.ts'
import { startPushService } from '../rigs/push-service.ts'
import { quickPush } from '../rigs/quick-push.ts'
import { sendReceipt } from '../rigs/sending.ts'
import { deliver, pair, startAccount } from './account.ts'
import { axeFindings } from './axe.ts'

describe.skipIf(missing('chromium', 'dbus-daemon'))('notifications', () => {
  let service, daemon, push, account, app, page, machine, origin
  beforeAll(async () => {
    ;[service, daemon] = await Promise.all([startPushService(), startNotificationDaemon()])
    push = quickPush(service)
    account = await startAccount({ push, daemon }, { env: { NODBELL_PUSH_HOSTS: service.origin } })
    ;({ app, machine } = account)
    page = app.page
    origin = account.relay.origin
    await app.turnOnNotifications()
  })
  beforeEach(() => app.putAway())
  afterEach(() => expect(account.faults).toEqual([]))
  afterAll(async () => {
    await account?.stop()
    await Promise.all([service?.stop(), daemon?.stop()])
  })

  const ask = (command) => send(machine, { body: commandBody(command) })
  const silence = (name) => page.getByRole('region', { name })
  const ringOf = ({ draft }) => page.locator(`.ring[data-event="${draft.id}"]`)
  const withdraw = (event) => sendReceipt(machine, event.draft.id, { state: 'withdrawn', reason: 'terminal' })
  const isShown = (text) => daemon.shown().some(({ body }) => body.includes(text))
  const worker = () => account.browser.context.serviceWorkers().at(-1)
  const outcomes = async ({ draft }) =>
    (await machine.call(api.readDeliveries, { id: draft.id })).deliveries.map(({ outcome }) => outcome)
  const tell = (text, conversation = 'one') =>
    send(machine, { request: false, urgency: 'normal', conversation, body: { subject: { kind: 'message', text } } })
  const status = async () => (await machine.call(api.readPushStatus, {})).devices[0]

  test('the open app takes away the notification of a request that has closed', async () => {
    const event = await ask('echo brief')
    await daemon.waitFor('echo brief')
    await withdraw(event)
    await expect.poll(() => isShown('echo brief')).toBe(false)
  })

  test('the badge counts what waits, set by the page and by the worker', async () => {
    const record = 'navigator.setAppBadge = async (count) => { self.badge = count }; 0'
    await Promise.all([page.evaluate(record), worker().evaluate(record)])
    const event = await ask('echo counted')
    await expect.poll(() => Promise.all([page.evaluate('self.badge'), worker().evaluate('self.badge')])).toEqual([1, 1])
    await withdraw(event)
    await expect.poll(() => page.evaluate('self.badge')).toBe(0)
  })

  test('nothing rings while the app is in use, and what was held rings once it is put away', async () => {
    const reported = page.waitForResponse(
      (response) => response.url().endsWith('/push/hold') && response.request().postDataJSON().holdMs > 0,
    )
    await page.keyboard.press('Shift')
    await reported
    const [event, read] = [await ask('echo in use'), await tell('Read in the app')]
    const causes = async ({ draft }) => (await machine.call(api.readDeliveries, { id: draft.id })).deliveries[0]
    await expect.poll(() => causes(event)).toMatchObject({ outcome: 'pending', cause: 'in_use' })
    await app.go('#/messages')
    await expect.poll(() => causes(read)).toMatchObject({ outcome: 'dropped' })
    await page.goto('about:blank')
    // The hold would run out by itself later than this.
    await expect.poll(() => isShown('echo in use'), { timeout: limits.typingMs / 2 }).toBe(true)
    expect(isShown('Read in the app')).toBe(false)
    await page.goto(origin)
    await withdraw(event)
  })

  test('a push rings at once, though the server of the app does not answer', async () => {
    const data = { type: 'test', push: randomId() }
    process.kill(account.relay.pid, 'SIGSTOP')
    onTestFinished(() => void process.kill(account.relay.pid, 'SIGCONT'))
    await account.browser.deliverPush(origin, JSON.stringify({ notification: { data } }))
    ;(await daemon.waitFor(/test/i, 15_000)).dismiss()
  })

  test('pushes that arrive together are never listed while one is being shown, and so none is forgotten', async () => {
    const counts = await worker().evaluateHandle(() => {
      const seen = { showing: 0, shown: 0, overlaps: 0 }
      const { showNotification, getNotifications } = ServiceWorkerRegistration.prototype
      registration.showNotification = async (...note) => {
        seen.showing++
        await showNotification.apply(registration, note)
        seen.showing--
        seen.shown++
      }
      registration.getNotifications = (filter) => {
        seen.overlaps += seen.showing
        return getNotifications.call(registration, filter)
      }
      return seen
    })
    const ids = Array.from({ length: 20 }, randomId)
    for (const id of ids) {
      const data = { type: 'event', push: randomId(), id, urgency: 'normal', reminder: false }
      await account.browser.deliverPush(origin, JSON.stringify({ notification: { data } }))
    }
    await expect.poll(async () => (await counts.jsonValue()).shown).toBeGreaterThanOrEqual(ids.length)
    const listed = await worker().evaluate(async () => {
      delete registration.showNotification
      delete registration.getNotifications
      const shown = await registration.getNotifications()
      for (const notification of shown) notification.close()
      return shown.map(({ tag }) => tag)
    })
    const { overlaps } = await counts.jsonValue()
    expect([overlaps, ids.filter((id) => !listed.includes(id))]).toEqual([0, []])
    await expect.poll(() => isShown('There is news')).toBe(false)
  })

  test('a tap on the notification itself opens its card and answers nothing, with the app open or closed', async () => {
    const [first, second] = [await ask('echo tap one'), await ask('echo tap two')]
    await daemon.waitFor('echo tap two')
    ;(await daemon.waitFor('echo tap one')).press()
    await page.waitForURL(`**/#/event/${first.draft.id}`)
    await page.goto('about:blank')
    // A page is still listed for a moment after it was left.
    await expect.poll(() => worker().evaluate('clients.matchAll().then(({ length }) => length)')).toBe(0)
    const opening = account.browser.context.waitForEvent('page')
    ;(await daemon.waitFor('echo tap two')).press()
    const opened = await opening
    await opened.locator(`[data-screen="event"] [data-event="${second.draft.id}"][data-status="waiting"]`).waitFor()
    await Promise.all([opened.close(), withdraw(first), withdraw(second)])
  })

  test('with the app closed, a short command is allowed from its notification', async () => {
    await page.goto('about:blank')
    const event = await ask('echo short')
    const notification = await daemon.waitFor('echo short')
    expect(notification.title).toBe('devbox / shop')
    notification.press('Allow')
    expect(await deliver(machine, event)).toEqual({ kind: 'allow' })
  })

  test('a button that comes too late says why', async () => {
    const event = await ask('echo late')
    const notification = await daemon.waitFor('echo late')
    await withdraw(event)
    notification.press('Deny')
    expect((await daemon.waitFor('Your answer was not sent')).body).toContain('Answered in the terminal')
  })

  test('the next push takes away the notifications of what has closed', async () => {
    const event = await ask('echo old')
    await daemon.waitFor('echo old')
    await withdraw(event)
    await ask('echo new')
    await expect.poll(() => [isShown('echo old'), isShown('echo new')]).toEqual([false, true])
  })

  test('a push that cannot be read still shows something', async () => {
    await account.browser.deliverPush(origin, 'not JSON')
    expect((await daemon.waitFor('There is news')).title).toBe('nodbell')
  })

  test('where a notification lands, the card is readable before the relay answers', async () => {
    const event = await ask('echo stored')
    await daemon.waitFor('echo stored')
    await page.route('**/api/**', () => {})
    await page.goto(`${origin}/#/event/${event.draft.id}`)
    await app.card('echo stored').getByText('devbox').waitFor()
    await page.unrouteAll({ behavior: 'ignoreErrors' })
    await page.reload()
  })

  test('a new device rings by its name', async () => {
    await pair(origin, 'Tablet', app.addDevice, 'device')
    expect((await daemon.waitFor('Tablet was added')).body).toContain('review the members')
  })

  test('a muted conversation is silent while others ring, the app says so, and unmuting rings for what waits', async () => {
    await app.openEvent((await tell('Before', 'noisy')).draft.id)
    await page.getByRole('link', { name: 'See the whole conversation' }).click()
    await app.button('Mute this conversation').click()
    await page.getByRole('button', { pressed: true }).waitFor()
    await app.putAway()
    const muted = await send(machine, { body: commandBody('echo psst'), conversation: 'noisy' })
    await tell('Elsewhere')
    await Promise.all([daemon.waitFor('Elsewhere'), app.card('echo psst').waitFor()])
    await app.go()
    await silence('1 conversation muted').getByRole('link').click()
    await ringOf(muted).getByText('Its conversation was muted.').waitFor()
    expect(await axeFindings(page)).toEqual([])
    await app.button('Unmute this conversation').click()
    await page.getByText('Nothing is silencing this device').waitFor()
    await app.putAway()
    await daemon.waitFor('echo psst')
    await ringOf(muted).getByText('Rang after').waitFor()
    await withdraw(muted)
  })

  test('what waits through quiet hours or a snooze rings when they are turned off', async () => {
    await app.go('#/settings')
    await page.getByRole('switch', { name: 'Quiet hours' }).click()
    for (const [label, shift] of [
      ['From', -3_630_000],
      ['To', 3_630_000],
    ]) {
      const time = await page.evaluate((ms) => new Date(Date.now() + ms).toTimeString().slice(0, 5), shift)
      await page.getByLabel(label, { exact: true }).fill(time)
    }
    await expect.poll(status).toMatchObject({ quiet: true })
    const event = await ask('echo asleep')
    await app.go('#/push')
    await ringOf(event).getByText('It came during quiet hours.').waitFor()
    await app.go('#/settings')
    await page.getByLabel('Snooze').selectOption('30 min')
    await app.go()
    await app.tap('End the snooze', silence('Snoozed until'))
    await silence('Quiet hours until').waitFor()
    expect([(await status()).quiet, isShown('echo asleep')]).toEqual([true, false])
    await app.tap('Turn off', silence('Quiet hours until'))
    await app.putAway()
    await daemon.waitFor('echo asleep')
    await withdraw(event)
  })

  test('the quiet hours on the screen are those in force: never unsaved, never empty, and kept while off', async () => {
    await app.go('#/settings')
    const [from, to] = ['From', 'To'].map((label) => page.getByLabel(label, { exact: true }))
    const hours = (checked) => page.getByRole('switch', { name: 'Quiet hours', checked })
    const inForce = async () => (await status()).quiet
    await hours(false).click()
    const [start, end] = [await from.inputValue(), await to.inputValue()]
    await expect.poll(inForce).toBe(true)
    expect([start, end]).not.toEqual(['22:00', '07:00'])

    await from.fill(end)
    await page.getByText('cannot begin and end at the same time').waitFor()
    await expect.poll(() => from.inputValue()).toBe(start)

    await page.route('**/preferences', (route) => route.abort())
    await to.fill(start.replace(/.$/, (digit) => (digit === '0' ? '1' : '0')))
    await page.getByRole('alert').getByText('relay').waitFor()
    await expect.poll(() => to.inputValue()).toBe(end)
    await page.unrouteAll()
    await hours(true).click()
    await expect.poll(inForce).toBe(false)
  })

  test("the reminder's delay reaches the relay, and so does turning it off", async () => {
    for (const [label, reminderMinutes] of [
      ['2 min', 2],
      ['Off', null],
    ]) {
      const saving = page.waitForResponse('**/preferences')
      await page.getByLabel('Reminder').selectOption(label)
      const saved = await saving
      expect([saved.ok(), saved.request().postDataJSON()]).toMatchObject([true, { preferences: { reminderMinutes } }])
    }
  })

  test('hiding details takes away those that are shown, and a notification then names nothing and has no Allow', async () => {
    await ask('echo readable')
    await daemon.waitFor('echo readable')
    await app.go('#/settings')
    await page.getByRole('switch', { name: 'Hide details' }).click()
    await expect.poll(() => daemon.shown().filter(({ title }) => title !== 'nodbell')).toEqual([])
    await app.putAway()
    await ask('echo private')
    const { title, buttons } = await daemon.waitFor('An agent needs you.')
    expect([title, buttons.includes('Allow'), buttons.includes('Deny')]).toEqual(['nodbell', false, true])
  })

  test('with details hidden, the word that an answer was not sent stays on the screen', async () => {
    const { id } = (await ask('echo unsent')).draft
    const shown = () =>
      page.evaluate(async () => (await (await navigator.serviceWorker.ready).getNotifications()).map(({ tag }) => tag))
    await expect.poll(shown).toContain(id)
    await worker().evaluate(async (tag) => {
      const [notification] = await registration.getNotifications({ tag })
      const { fetch: realFetch } = self
      let work
      self.fetch = () => Promise.reject(new Error('offline'))
      const press = { notification, action: 'deny', waitUntil: (promise) => (work = promise) }
      dispatchEvent(Object.assign(new Event('notificationclick'), press))
      await work
      self.fetch = realFetch
    }, id)
    expect((await daemon.waitFor('Not confirmed')).title).toBe('nodbell')
    await withdraw({ draft: { id } })
  })

  test('Home shows a muted machine, and unmutes it with a tap', async () => {
    await page.getByRole('switch', { name: 'Mute devbox' }).click()
    await page.getByRole('switch', { name: 'Mute devbox', checked: true }).waitFor()
    const event = await tell('Hush')
    await expect.poll(() => outcomes(event)).toContain('muted')
    await app.go()
    await app.tap('Unmute', silence('devbox is muted'))
    await silence('devbox is muted').waitFor({ state: 'detached' })
  })

  test("a refusal is shown with the push service's reason, and one button subscribes again and proves it", async () => {
    const refusal = { status: 403, headers: { 'x-wns-error-description': 'The key does not match' } }
    push.subscriptions.at(-1).replyAlways(refusal)
    const event = await tell('Refused')
    await expect.poll(() => outcomes(event)).toContain('refused')
    await page.reload()
    await silence('The last push was refused').getByRole('link').click()
    await ringOf(event).getByText('The key does not match').waitFor()
    await app.button('Subscribe again').click()
    await page.getByRole('region', { name: 'Phone' }).getByText('Rang after').waitFor()
    await page.getByText('Nothing is silencing this device').waitFor()
  })

  test('a subscription that the push service has ended is replaced while the app is open', async () => {
    const { length } = push.subscriptions
    push.subscriptions.at(-1).unsubscribe()
    await ringOf(await tell('Gone'))
      .getByText('The subscription had ended')
      .waitFor()
    await expect.poll(() => push.subscriptions.length).toBe(length + 1)
    await expect.poll(status).toMatchObject({ subscribed: true })
  })

  test('where permission reads "default" although there is a subscription, notifications count as on', async () => {
    const tab = await account.browser.context.newPage()
    await tab.addInitScript("Object.defineProperty(Notification, 'permission', { value: 'default' })")
    await tab.goto(`${origin}/#/settings`)
    await tab.getByRole('switch', { name: 'Ring on this device' }).waitFor()
    await tab.close()
  })

  test('a browser whose push address leads nowhere is named as the cause, and the address is not sent', async () => {
    const tab = await account.browser.context.newPage()
    await tab.addInitScript(() => {
      const subscription = {
        options: {},
        toJSON: () => ({ endpoint: 'https://permanently-removed.invalid/fcm/send/a' }),
      }
      const get = async () => subscription
      Object.defineProperty(ServiceWorkerRegistration.prototype, 'pushManager', { value: { getSubscription: get } })
    })
    await tab.goto(origin)
    await tab.getByText('no working push service').waitFor()
    await tab.close()
  })

  test('a subscription that the browser dropped is repaired on opening, and a test push proves it', async () => {
    const { length } = push.subscriptions
    push.forget()
    await app.go('#/push')
    const repaired = page.waitForResponse('**/push/subscription')
    await page.reload()
    await repaired
    const phone = page.getByRole('region', { name: 'Phone' })
    await app.button('Send a test', phone).click()
    await phone.getByText('Rang after').waitFor()
    expect(push.subscriptions.slice(length).map(({ messages }) => messages.length)).toEqual([1])
  })

  test('a push service that never answers is reported, and a second try can succeed', async () => {
    await app.go('#/settings')
    await page.getByRole('switch', { name: 'Ring on this device' }).click()
    await page.clock.install()
    await page.evaluate(`{
      const { subscribe } = PushManager.prototype
      PushManager.prototype.subscribe = () => new Promise(() => { PushManager.prototype.subscribe = subscribe; self.isStuck = true })
    }`)
    await expect.poll(() => page.evaluate('quickPushGet()')).toBeNull()
    await app.button('Turn on notifications').click()
    await expect.poll(() => page.evaluate('self.isStuck')).toBe(true)
    await page.clock.fastForward(30_000)
    await page.getByText('push service did not answer').waitFor()
    await app.button('Turn on notifications').click()
    await page.getByRole('switch', { name: 'Ring on this device' }).waitFor()
    expect(await status()).toMatchObject({ subscribed: true })
  })
})
