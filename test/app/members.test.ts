import { dirname, join } from 'node:path'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { api, DAY, formatCode, generateKeys, limits, nameOf, randomCode, startPairing } from '#protocol'
import { printed, testSandbox } from '../hook/desk.ts'
import { appIn, joinAccount } from '../rigs/app.ts'
import { startChromium } from '../rigs/chromium.ts'
import { pairInApp, startHook } from '../rigs/machine.ts'
import { commandBody, relayAt, send } from '../rigs/members.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'
import { prepareDataDir } from '../rigs/relay.ts'
import { deliver, pair, startAccount } from './account.ts'
import { axeFindings } from './axe.ts'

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

  const newKeys = () => generateKeys({ exportable: true })
  const rowOf = (name) => page.getByRole('listitem').filter({ has: page.getByText(name, { exact: true }) })
  const namesOfMembers = async () => Promise.all((await machine.sync()).members.map((one) => nameOf(machine.self, one)))

  async function giveCode(role, code) {
    await app.go(`#/add-${role}`)
    await page.getByLabel('Pairing code').fill(code)
    await app.button('Continue').click()
    await app.button('Confirm').click()
  }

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
    expect(await axeFindings(visitor.page)).toEqual([])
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

  test('a reload goes on with a pairing on both sides, and a newcomer that says no leaves no member', async () => {
    const visitor = appIn(await second.open(origin))
    await visitor.page.getByLabel('Name of this device').fill('Visitor')
    await visitor.button('Join an existing account').click()
    const code = await visitor.page.locator('[data-code]').innerText()
    await visitor.page.reload()
    await visitor.page.getByText(code).waitFor()
    await giveCode('device', code)
    const check = await page.locator('[data-check]').innerText()
    for (const side of [page, visitor.page]) {
      await side.reload()
      await side.getByText(check).waitFor()
    }
    await visitor.button('They differ').click()
    await page.getByText(check).waitFor({ state: 'detached' })
    expect(await namesOfMembers()).not.toContain('Visitor')
    await visitor.page.close()
  })

  test('a pairing that was abandoned leaves no member once it is tried again, or its time is up', async () => {
    for (const _ of ['first', 'second'])
      await app.addMachine((await startPairing(relayAt(origin), await newKeys(), 'machine', 'flaky')).code)
    await expect.poll(async () => (await namesOfMembers()).filter((name) => name === 'flaky')).toEqual(['flaky'])
    await app.go('#/members')
    await rowOf('flaky').getByText('Has not finished pairing').waitFor()

    await (await pair(origin, 'steady', app.addMachine)).sync()
    const later = await account.browser.context.newPage()
    await later.clock.setFixedTime(Date.now() + 3 * limits.pairingMs)
    await later.goto(origin)
    await expect.poll(namesOfMembers).not.toContain('flaky')
    await later.close()
    expect(await namesOfMembers()).toContain('steady')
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

  test("a device that is newer than a machine's passkey check says that it can only deny, and can", async () => {
    const event = await send(machine, { body: { ...commandBody('echo new'), passkey: { level: 'flagged', since: 2 } } })
    await laptop.press('echo new', 'Allow')
    await laptop.page.getByText('so it can only deny').waitFor()
    await laptop.press('echo new', 'Deny')
    expect(await deliver(machine, event)).toMatchObject({ kind: 'deny' })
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

  test('adding a device offers to vouch for it', async () => {
    const spare = await pair(
      origin,
      'Spare',
      async (code) => {
        await giveCode('device', code)
        await app.button('Vouch with your passkey').click()
        await page.getByText('Vouched for.').waitFor()
        return page.locator('[data-check]').innerText()
      },
      'device',
    )
    expect((await spare.sync()).vouches.at(-1).subject).toBe(spare.self.id)
    await app.button('Undo').click()
    await expect.poll(namesOfMembers).not.toContain('Spare')
  })

  test('a member shows when it was added and last seen, says when it has gone silent, and can be renamed', async () => {
    await app.go('#/members')
    const today = new Date().toLocaleDateString('en', { month: 'short', day: 'numeric' })
    await rowOf('steady').getByText(`Added by Phone · ${today}`).waitFor()
    await rowOf('steady').getByText('Last seen').waitFor()
    await app.button('Rename steady').click()
    await page.getByLabel('Name', { exact: true }).fill('👩‍💻 box')
    await app.button('Save').click()
    await rowOf('👩‍💻 box').waitFor()
    expect(await namesOfMembers()).toContain('👩‍💻 box')
    expect(await page.getByText('silent for over a week').count()).toBe(0)

    const later = await account.browser.context.newPage()
    await later.clock.setFixedTime(Date.now() + 8 * DAY)
    await later.goto(`${origin}/#/members`)
    await later.getByRole('listitem').filter({ hasText: '👩‍💻 box' }).getByText('silent for over a week').waitFor()
    await later.close()
  })

  test('a machine that is too old for the relay says so, on Home and in its row', async () => {
    const old = await pair(origin, 'old-box', app.addMachine)
    const putEventOf010 = { ...api.closeLink, method: 'PUT', path: '/events/:id' }
    await expect(old.call(putEventOf010, { id: old.self.id })).rejects.toMatchObject({ code: 'unavailable' })
    await app.go('#/members')
    await rowOf('old-box').getByText('too old for the relay').waitFor()
    await app.go()
    await page.getByText('old-box cannot ring').waitFor()
  })

  test('the settings, members and pairing screens pass axe', async () => {
    for (const [route, text] of [
      ['settings', 'The relay also serves this app'],
      ['members', 'Added by Phone'],
      ['add-device', 'Pairing code'],
    ]) {
      await app.go(`#/${route}`)
      await page.getByText(text).first().waitFor()
      expect(await axeFindings(page)).toEqual([])
    }
  })

  test('removing a device lists what it added and what to export again, and that device says that it was removed', async () => {
    await pair(origin, 'stranger', laptop.addMachine)
    await machine.append({ op: 'export' })
    await send(machine, { body: commandBody('echo waiting') })
    await laptop.card('echo waiting').waitFor()
    await app.go('#/members')
    await app.button('Remove Laptop').click()
    await page.getByRole('dialog').getByText('stranger').waitFor()
    await page.getByRole('dialog').getByText('devbox').waitFor()
    await app.button('Remove').click()
    await laptop.page.getByText('This device was removed').waitFor()
    await laptop.go('#/members')
    await laptop.page.getByText('stranger').waitFor()
    expect(await laptop.page.getByRole('button', { name: /^(Add|Remove|Rename) / }).count()).toBe(0)
    await laptop.go()
    await laptop.button('Add a device').waitFor({ state: 'detached' })
    expect(await laptop.page.getByRole('article').or(laptop.button('New conversation')).count()).toBe(0)
    expect(await laptop.page.title()).toBe('nodbell')
    await laptop.button('Start over').click()
    await laptop.button('Erase').click()
    await laptop.button('Get started').waitFor()
    expect(await storedKeys(laptop.page)).toEqual([])
  })

  test('after a restore from a backup, the app asks once which devices stay', async () => {
    const [kept, lost] = [
      await pair(origin, 'Kept', app.addDevice, 'device'),
      await pair(origin, 'Lost', app.addDevice, 'device'),
    ]
    const dir = dirname(account.relay.dataDir)
    const env = { NODBELL_DATA_DIR: join(dir, 'restored') }
    await Promise.all([account.relay.command(['backup', join(dir, 'backup')]), prepareDataDir(env.NODBELL_DATA_DIR)])
    await account.relay.kill()
    await account.relay.command(['restore', join(dir, 'backup')], { env })
    await account.relay.restart(env)
    await page.getByRole('checkbox', { name: 'Kept' }).check()
    await app.button('Confirm members').click()
    await page.getByText('Check your members').waitFor({ state: 'detached' })
    await kept.sync()
    await expect(lost.sync()).rejects.toMatchObject({ code: 'member_removed' })
  })

  test('an account that the relay has lost comes back with its machines, and only the devices that are ticked', async () => {
    const tablet = await pair(origin, 'Tablet', app.addDevice, 'device')
    await tablet.call(api.deleteAccount, {})
    await page.getByText('The relay does not know this account').waitFor()
    await page.getByLabel('Invite').fill(await account.relay.newInvite())
    await page.getByRole('checkbox', { name: 'Kept' }).check()
    expect(await axeFindings(page)).toEqual([])
    await app.button('Bring the account back').click()
    await app.button('Add a device').waitFor()
    await expect(tablet.sync()).rejects.toMatchObject({ code: 'member_removed' })
    expect(await namesOfMembers()).toContain('Kept')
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
