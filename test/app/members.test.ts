import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { api, formatCode, randomCode } from '#protocol'
import { printed, testSandbox } from '../hook/desk.ts'
import { appIn, joinAccount } from '../rigs/app.ts'
import { startChromium } from '../rigs/chromium.ts'
import { pairInApp, startHook } from '../rigs/machine.ts'
import { commandBody, send } from '../rigs/members.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'
import { deliver, pair, startAccount } from './account.ts'
import { seriousFindings } from './axe.ts'

describe.skipIf(missing('chromium'))('members', () => {
  let account, app, page, machine, origin, second, laptop
  beforeAll(async () => {
    ;[account, second] = await Promise.all([startAccount(), startChromium({ screen: 'desktop' })])
    ;({ app, machine } = account)
    page = app.page
    origin = account.relay.origin
  })
  afterEach(() => expect(account.faults).toEqual([]))
  afterAll(() => Promise.all([account?.stop(), second?.stop()]))

  const storedKeys = (tab) =>
    tab.evaluate(`new Promise((resolve) => { indexedDB.open('nodbell').onsuccess = ({ target }) => {
      target.result.transaction('values').objectStore('values').getAllKeys().onsuccess = ({ target }) => resolve(target.result) } })`)

  test('in Safari on an iPhone, an invite leads to installing, and no keys are made', async () => {
    const tab = await second.context.newPage()
    await tab.addInitScript("Object.defineProperty(navigator, 'userAgent', { value: 'iPhone Safari' })")
    const invite = formatCode(randomCode())
    await tab.goto(`${origin}/#invite=${invite}`)
    await tab.getByText('Add nodbell to your Home Screen').waitFor()
    await tab.getByText(invite).waitFor()
    expect(await storedKeys(tab)).toEqual([])
    await tab.close()
  })

  test('a mistyped invite and an unknown one each say which', async () => {
    const visitor = appIn(await second.open(origin))
    for (const [typed, text] of [
      ['abc', '20 letters and digits'],
      [randomCode().toLowerCase(), 'does not know this invite'],
    ]) {
      await visitor.page.getByLabel('Invite').fill(typed)
      await visitor.button('Get started').click()
      await visitor.page.getByText(text).waitFor()
    }
    expect(await seriousFindings(visitor.page)).toEqual([])
    await visitor.page.close()
  })

  test('the camera reads a code, and the app shows who is joining before it adds them', async () => {
    await pair(origin, 'gpu-01', async (code) => {
      await app.button('Add a machine').click()
      await page.getByText(`nodbell pair ${origin}#${machine.self.account}`).waitFor()
      await account.browser.showQr(formatCode(code))
      await app.button('Scan the QR code').click()
      await page.getByRole('heading', { name: 'gpu-01' }).waitFor()
      expect((await machine.sync()).members).toHaveLength(2)
      await app.button('Confirm').click()
      return page.locator('[data-check]').innerText()
    })
    await app.button('Done').click()
    expect((await machine.sync()).members).toHaveLength(3)
  })

  test('a second device is refused as a machine, joins as a device, and answers', async () => {
    await account.browser.addAuthenticator(page)
    await app.go('#/settings')
    await app.button('Create a passkey').click()
    await page.getByText('Has a passkey').waitFor()

    laptop = await joinAccount(second, origin, async (code) => {
      await app.go('#/add-machine')
      await page.getByLabel('Pairing code').fill(code)
      await app.button('Continue').click()
      await page.getByText('This code belongs to a device').waitFor()
      return app.addDevice(code)
    })
    const event = await send(machine, { body: commandBody('echo both') })
    await app.card('echo both').waitFor()
    await laptop.press('echo both', 'Allow')
    await deliver(machine, event)
    await app.card('echo both').getByText('Allowed on Laptop').waitFor()
  })

  test("the real client's passkey check takes this device, and a later one only once it is vouched for", async () => {
    const sandbox = await testSandbox()
    await pairInApp(sandbox, app, origin)
    await sandbox.nodbell(['config', 'set', 'passkey', 'flagged'], { input: 'y\n' })
    const ask = (command) => startHook(sandbox, payload('PermissionRequest.Bash', { tool_input: { command } }))

    const first = ask('sudo echo first')
    await app.press('echo first', 'Allow')
    expect(await printed(first)).toEqual({ behavior: 'allow' })

    const guarded = ask('sudo echo guarded')
    await laptop.press('echo guarded', 'Allow')
    await laptop.page.getByText('this device has none').waitFor()
    const reader = await second.addAuthenticator(laptop.page)
    await laptop.go('#/settings')
    await laptop.button('Create a passkey').click()
    await laptop.button('Create another passkey').waitFor()
    await laptop.go()
    await laptop.press('echo guarded', 'Allow')
    await laptop.page.getByText("newer than the machine's check").waitFor()

    await app.go('#/settings')
    await app.button('Vouch').click()
    await app.button('Vouch', page.getByRole('dialog')).click()
    await page.getByText('Vouched for').waitFor()
    const vouched = ask('sudo echo vouched')
    await laptop.press('echo vouched', 'Allow')
    expect(await printed(vouched)).toEqual({ behavior: 'allow' })

    await reader.setVerified(false)
    await laptop.press('echo guarded', 'Allow')
    await laptop.page.getByText('The passkey check was cancelled or failed').waitFor()
    await laptop.press('echo guarded', 'Deny')
    expect(await printed(guarded)).toMatchObject({ behavior: 'deny' })
  })

  test('the settings, members and pairing screens pass axe', async () => {
    for (const [route, text] of [
      ['settings', 'The relay also serves this app'],
      ['members', 'Added by Phone'],
      ['add-device', 'Pairing code'],
    ]) {
      await app.go(`#/${route}`)
      await page.getByText(text).first().waitFor()
      expect(await seriousFindings(page)).toEqual([])
    }
  })

  test('removing a device lists what it added, and that device says that it was removed', async () => {
    await pair(origin, 'stranger', laptop.addMachine)
    await app.go('#/members')
    await app.button('Remove Laptop').click()
    await page.getByRole('dialog').getByText('stranger').waitFor()
    await app.button('Remove').click()
    await laptop.page.getByText('This device was removed').waitFor()
    await laptop.go()
    await laptop.button('Add a device').waitFor({ state: 'detached' })
    await laptop.button('Start over').click()
    await laptop.button('Erase').click()
    await laptop.button('Get started').waitFor()
    expect(await storedKeys(laptop.page)).toEqual([])
  })

  test('an account that the relay has lost comes back with a new invite, its machines still paired', async () => {
    const tablet = await pair(origin, 'Tablet', app.addDevice, 'device')
    await tablet.call(api.deleteAccount, {})
    await page.getByText('The relay does not know this account').waitFor()
    await page.getByLabel('Invite').fill(await account.relay.newInvite())
    await app.button('Bring the account back').click()
    await page.getByRole('heading', { name: 'Needs you' }).waitFor()
    const event = await send(machine, { body: commandBody('echo back') })
    await app.press('echo back', 'Allow')
    expect(await deliver(machine, event)).toEqual({ kind: 'allow' })
  })

  test('deleting the account erases it at the relay and on the device', async () => {
    await app.go('#/settings')
    await app.button('Delete account').click()
    await app.button('Delete').click()
    await app.button('Get started').waitFor()
    await expect(send(machine)).rejects.toMatchObject({ code: 'unknown_account' })
  })
})
