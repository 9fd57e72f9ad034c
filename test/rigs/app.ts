// The web app as its user drives it: by the English names of its buttons and fields.
import type { Locator, Page } from 'playwright-core'
import { inviteLink, type Role } from '#protocol'
import type { Chromium } from './chromium.ts'
import { until } from './until.ts'

export type App = {
  page: Page
  /** The button with exactly this name, on the page or in a part of it. */
  button(name: string, within?: Locator): Locator
  /** The cards that hold this text. Its `data-status` is waiting, sent, delivered, withdrawn, and so on. */
  card(text: string | RegExp): Locator
  /** Clicks a card's button, and again if the click was lost: a button is disabled for a moment whenever it moves. */
  tap(name: string, within?: Locator): Promise<void>
  /** Presses a button of the waiting card with this text. Those under "More options" are found too. */
  press(text: string | RegExp, name: string): Promise<void>
  /** Goes to a route, such as `#/settings`, or Home. */
  go(hash?: string): Promise<void>
  /** The card of one event, on its own screen. On Home, a card that has closed stays only for some seconds. */
  openEvent(id: string): Promise<Locator>
  /** Ends the quiet that a touch of the app begins, as leaving it does. The page stays as it is. */
  putAway(): Promise<void>
  /** Resolves once the relay has the subscription, and the app is put away. The browser needs a `push` route. */
  turnOnNotifications(): Promise<void>
  /** Each takes a pairing code, and resolves to the check characters. */
  addMachine(code: string): Promise<string>
  addDevice(code: string): Promise<string>
  /** Resolves once the service worker has the app's files, and so can open it offline. */
  installed(): Promise<void>
}

export function appIn(page: Page): App {
  const button: App['button'] = (name, within) => (within ?? page).getByRole('button', { name, exact: true })
  const card: App['card'] = (text) => page.getByRole('article').filter({ hasText: text })
  const go: App['go'] = (hash = '#/') => page.evaluate((to) => location.assign(to), hash)
  const putAway: App['putAway'] = () => page.evaluate(() => void dispatchEvent(new Event('pagehide')))

  async function tap(name: string, within?: Locator): Promise<void> {
    const target = button(name, within)
    await target.waitFor()
    // A disabled button dispatches no click.
    const heard = await page.evaluateHandle(() => {
      const clicks: EventTarget[] = []
      addEventListener('click', (event) => clicks.push(...event.composedPath()), true)
      return clicks
    })
    await until(`a click on "${name}"`, async () => {
      await target.click()
      return heard.evaluate((clicks) => clicks.some((clicked) => clicked instanceof HTMLButtonElement))
    })
  }

  async function add(role: Role, code: string): Promise<string> {
    await go()
    await button(`Add a ${role}`).click()
    await page.getByLabel('Pairing code').fill(code)
    await button('Continue').click()
    await button('Confirm').click()
    const check = await page.locator('[data-check]').innerText()
    await button('Done').click()
    await putAway()
    return check
  }

  return {
    page,
    button,
    card,
    go,
    tap,
    putAway,
    async press(text, name) {
      const waiting = card(text).and(page.locator('[data-status="waiting"]'))
      // Home shows one request whole. Any other is a line, which brings its card up.
      await until(`the whole card of ${text}`, async () => {
        await waiting.evaluateAll((all) => all[0]?.querySelector<HTMLElement>('[data-brief] > button')?.click())
        return waiting.and(page.locator(':not([data-brief])')).count()
      })
      if (name.endsWith('…') || name === 'Deny and stop') await tap('More options', waiting)
      await tap(name, waiting)
    },
    async openEvent(id) {
      await go(`#/event/${id}`)
      return page.locator(`[data-screen="event"] article.card[data-event="${id}"]`)
    },
    async turnOnNotifications() {
      await button('Turn on notifications').click()
      await page.getByRole('region', { name: 'Notifications' }).waitFor({ state: 'detached' })
      await putAway()
    },
    addMachine: (code) => add('machine', code),
    addDevice: (code) => add('device', code),
    installed: async () => void (await page.waitForFunction(() => !!navigator.serviceWorker.controller)),
  }
}

/** Opens an invite and finishes the first run. `origin` is where the app is served. */
export async function openInvite(browser: Chromium, origin: string, invite: string, name = 'Phone'): Promise<App> {
  const app = appIn(await browser.open(inviteLink(origin, invite.replaceAll('-', ''))))
  await app.page.getByLabel('Name of this device').fill(name)
  await app.button('Get started').click()
  await app.button('Add a machine').waitFor()
  return app
}

/** Joins an account as a further device. `admit` gives the code to a device that is in it, and returns the check characters. */
export async function joinAccount(
  browser: Chromium,
  origin: string,
  admit: (code: string) => Promise<string>,
  name = 'Laptop',
): Promise<App> {
  const app = appIn(await browser.open(origin))
  await app.page.getByLabel('Name of this device').fill(name)
  await app.button('Join an existing account').click()
  const check = await admit(await app.page.locator('[data-code]').innerText())
  await app.page.getByText(check).waitFor()
  await app.button('They match').click()
  await app.button('Add a device').waitFor()
  return app
}
