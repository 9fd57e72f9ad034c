import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { inviteLink } from '#protocol'
import { appIn } from '../rigs/app.ts'
import { startChromium } from '../rigs/chromium.ts'
import { firstDevice, relayAt } from '../rigs/members.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { missing } from '../rigs/programs.ts'
import { startRelay } from '../rigs/relay.ts'

const ANDROID = 'Mozilla/5.0 (Linux; Android 15) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36'

describe.skipIf(missing('chromium'))('the first run', () => {
  let relay, browser
  const tabs = []
  beforeAll(async () => {
    ;[relay, browser] = await Promise.all([startRelay(), startChromium({ userAgent: ANDROID })])
  })
  afterEach(async () => {
    for (const tab of tabs.splice(0)) await tab.close()
    const page = await browser.open(`${relay.origin}/healthz`)
    await page.evaluate("new Promise((resolve) => { indexedDB.deleteDatabase('nodbell').onsuccess = () => resolve() })")
    await page.close()
  })
  afterAll(() => Promise.all([relay?.stop(), browser?.stop()]))

  async function openTab(invite, { script = '', origin = relay.origin } = {}) {
    const page = await browser.context.newPage()
    tabs.push(page)
    await page.addInitScript(script)
    await page.goto(inviteLink(origin, invite.replaceAll('-', '')))
    return appIn(page)
  }

  async function start(app) {
    await app.button('Get started').click()
    await app.button('Add a machine').waitFor()
  }

  async function accountIn(app) {
    await app.go('#/add-machine')
    return /#([\w-]{22})/.exec(await app.page.getByText('nodbell pair').innerText())[1]
  }

  const expectUnspent = (invite) => expect(firstDevice(relayAt(relay.origin), invite)).resolves.toBeDefined()

  test('every tab follows the stored account, when it is made and when it is erased', async () => {
    const invite = await relay.newInvite()
    const [one, other] = [await openTab(invite), await openTab(invite)]
    await other.button('Get started').waitFor()
    await start(one)
    await other.button('Add a machine').waitFor()
    await one.go('#/settings')
    await one.button('Delete account').click()
    await one.button('Delete').click()
    await other.button('Get started').waitFor()
  })

  test('a tab that slept through the first run replaces no account, and spends no invite', async () => {
    const second = await relay.newInvite()
    const asleep = await openTab(second, { script: 'BroadcastChannel.prototype.addEventListener = () => {}' })
    await asleep.button('Get started').waitFor()
    const awake = await openTab(await relay.newInvite())
    await start(awake)
    const account = await accountIn(awake)
    await start(asleep)
    expect(await accountIn(asleep)).toBe(account)
    await expectUnspent(second)
  })

  test("an invite still works after the relay's reply was lost, under another name too", async () => {
    const loseReply = `const real = fetch
      fetch = async (url, ...rest) => {
        const response = await real(url, ...rest)
        if (!String(url).endsWith('/accounts') || sessionStorage.lost) return response
        sessionStorage.lost = true
        throw new TypeError('Failed to fetch')
      }`
    const app = await openTab(await relay.newInvite(), { script: loseReply })
    await app.button('Get started').click()
    await app.page.getByText('cannot be reached').waitFor()
    await app.page.reload()
    await app.page.getByLabel('Name of this device').fill('Second try')
    await start(app)
    await app.go('#/members')
    await app.page.getByText('Second try').waitFor()
  })

  test("an invite that is opened at another address than the relay's stays unused", async () => {
    const [invite, elsewhere] = [await relay.newInvite(), await startMiddleman(relay.origin)]
    await relay.restart({ NODBELL_PUBLIC_URL: relay.origin })
    const app = await openTab(invite, { origin: elsewhere.origin })
    await app.button('Get started').click()
    await app.page.getByText(`The relay is meant to be opened at ${relay.origin}`).waitFor()
    await expectUnspent(invite)
    await elsewhere.stop()
  })

  describe('on Android, where the browser protects the keys only of an app that', () => {
    const chrome = `let isTrusted = false
      navigator.storage.persisted = async () => false
      navigator.storage.persist = async () => isTrusted
      Object.defineProperty(Notification, 'permission', { get: () => 'default' })
      window.trust = () => { isTrusted = true }
      window.offerInstall = () => dispatchEvent(Object.assign(new Event('beforeinstallprompt'), {
        async prompt() { trust(); dispatchEvent(new Event('appinstalled')) },
      }))
      Notification.requestPermission = async () => { trust(); return 'granted' }`

    async function atRisk() {
      const app = await openTab(await relay.newInvite(), { script: chrome })
      await start(app)
      await app.go('#/settings')
      await app.page.getByText('The browser may erase your keys').waitFor()
      return app
    }

    test('may notify, it asks again once notifications are allowed', async () => {
      const app = await atRisk()
      await app.button('Ask the browser to keep them').click()
      await app.page.getByText('The browser said no').waitFor()
      await app.button('Turn on notifications').click()
      await app.page.getByText('Kept safe').waitFor()
    })

    test('is installed, it offers to install', async () => {
      const app = await atRisk()
      await app.page.evaluate('offerInstall()')
      await app.button('Install the app').click()
      await app.page.getByText('Kept safe').waitFor()
    })
  })
})
