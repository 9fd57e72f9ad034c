import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { api, sendReceipt } from '#protocol'
import { commandBody, send } from '../rigs/members.ts'
import { startNotificationDaemon } from '../rigs/notification-daemon.ts'
import { missing } from '../rigs/programs.ts'
import { startPushService } from '../rigs/push-service.ts'
import { quickPush } from '../rigs/quick-push.ts'
import { deliver, pair, startAccount } from './account.ts'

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
  afterEach(() => expect(account.faults).toEqual([]))
  afterAll(async () => {
    await account?.stop()
    await Promise.all([service?.stop(), daemon?.stop()])
  })

  const ask = (command) => send(machine, { body: commandBody(command) })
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

  test("a push that comes as a notification, as Safari's does, is decrypted too", async () => {
    const event = await ask('echo declared')
    await daemon.waitFor('echo declared')
    const { data } = JSON.parse(push.subscriptions[0].messages.at(-1).text).notification
    const shown = await worker().evaluate(
      (data) =>
        new Promise((resolve) => {
          registration.showNotification = async (title, options) => {
            delete registration.showNotification
            resolve({ title, ...options })
          }
          dispatchEvent(Object.assign(new Event('push'), { notification: { data }, data: null, waitUntil() {} }))
        }),
      data,
    )
    expect(shown).toMatchObject({ body: 'echo declared', navigate: `${origin}/#/event/${event.draft.id}` })
    await withdraw(event)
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

  test('a muted conversation reaches the inbox without a ring, and others still ring', async () => {
    await app.openEvent((await tell('Before', 'noisy')).draft.id)
    await page.getByRole('link', { name: 'See the whole conversation' }).click()
    await app.button('Mute this conversation').click()
    await page.getByRole('button', { pressed: true }).waitFor()
    const muted = await tell('Psst', 'noisy')
    await tell('Elsewhere')
    await Promise.all([daemon.waitFor('Elsewhere'), app.card('Psst').waitFor()])
    await expect.poll(() => outcomes(muted)).toContain('muted')
    await app.go('#/settings')
    await app.button('Unmute 1 conversation').click()
    await app.button('Unmute 1 conversation').waitFor({ state: 'detached' })
    await tell('Again', 'noisy')
    await daemon.waitFor('Again')
  })

  test('what waits through quiet hours or a snooze rings when they are turned off', async () => {
    const hours = page.getByRole('switch', { name: 'Quiet hours' })
    await hours.click()
    for (const [label, shift] of [
      ['From', -3_600_000],
      ['To', 3_600_000],
    ]) {
      const time = await page.evaluate((ms) => new Date(Date.now() + ms).toTimeString().slice(0, 5), shift)
      await page.getByLabel(label, { exact: true }).fill(time)
    }
    await expect.poll(status).toMatchObject({ quiet: true })
    const event = await ask('echo asleep')
    await page.getByLabel('Snooze').selectOption('30 min')
    await hours.click()
    await page.getByRole('switch', { name: 'Quiet hours', checked: false }).waitFor()
    expect([(await status()).quiet, isShown('echo asleep')]).toEqual([true, false])
    await page.getByLabel('Snooze').selectOption('Off')
    await daemon.waitFor('echo asleep')
    await withdraw(event)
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

  test('with details hidden, a notification names nothing and has no Allow', async () => {
    await app.go('#/settings')
    await page.getByRole('switch', { name: 'Hide details' }).click()
    await page.getByRole('switch', { name: 'Hide details', checked: true }).waitFor()
    await ask('echo private')
    const { title, buttons } = await daemon.waitFor('An agent needs you.')
    expect([title, buttons.includes('Allow'), buttons.includes('Deny')]).toEqual(['nodbell', false, true])
  })

  test('muting a machine and snoozing reach the relay', async () => {
    await page.getByRole('switch', { name: 'Mute devbox' }).click()
    await page.getByRole('switch', { name: 'Mute devbox', checked: true }).waitFor()
    const event = await tell('Hush')
    await expect.poll(() => outcomes(event)).toContain('muted')
    await page.getByLabel('Snooze').selectOption('1 h')
    await expect.poll(status).toMatchObject({ quiet: true })
  })

  test('the inbox shows a snooze, and ends it with a tap', async () => {
    await app.go()
    const snoozed = page.getByRole('region', { name: 'Snoozed' })
    expect(await snoozed.textContent()).toMatch(/Until .*\d:\d\d/)
    await app.tap('End the snooze', snoozed)
    await snoozed.waitFor({ state: 'detached' })
    expect(await status()).toMatchObject({ quiet: false })
  })

  test('a subscription that the browser dropped is repaired on opening, and a test push proves it', async () => {
    push.forget()
    await app.go('#/push')
    const repaired = page.waitForResponse('**/push/subscription')
    await page.reload()
    await repaired
    const phone = page.getByRole('region', { name: 'Phone' })
    await app.button('Send a test', phone).click()
    await daemon.waitFor('This is a test')
    await expect.poll(() => phone.textContent()).toMatch(/Accepted.*Shownafter/)
    expect(push.subscriptions).toHaveLength(2)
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
