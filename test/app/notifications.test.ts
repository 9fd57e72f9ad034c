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
  const status = async () => (await machine.call(api.readPushStatus, {})).devices[0]

  test('the open app takes away the notification of a request that has closed', async () => {
    const event = await ask('echo brief')
    await daemon.waitFor('echo brief')
    await withdraw(event)
    await expect.poll(() => isShown('echo brief')).toBe(false)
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
    const { draft } = await send(machine, {
      request: false,
      urgency: 'normal',
      body: { subject: { kind: 'message', text: 'Hush' } },
    })
    await expect
      .poll(async () =>
        (await machine.call(api.readDeliveries, { id: draft.id })).deliveries.map(({ outcome }) => outcome),
      )
      .toContain('muted')
    await page.getByLabel('Snooze').selectOption('1 h')
    await expect.poll(status).toMatchObject({ quiet: true })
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
})
