// The web app in Chromium, as a further device of an account.
import type { Page } from 'playwright-core'
import { admit, findNewcomer } from '#protocol'
import { type App, joinAccount } from '../../test/rigs/app.ts'
import { type Chromium, type PushRoute, startChromium } from '../../test/rigs/chromium.ts'
import type { Member } from './accounts.ts'
import type { Stage } from './stage.ts'

export type Phone = { browser: Chromium; app: App }

export async function openPhone(stage: Stage, origin: string, inviter: Member, push?: PushRoute): Promise<Phone> {
  const browser = await stage.own(startChromium({ push }))
  const app = await joinAccount(
    browser,
    origin,
    async (code) => (await admit(inviter, await findNewcomer(inviter, code, 'device'))).check,
  )
  await app.installed()
  return { browser, app }
}

/** A new tab whose processor is four times slower. */
export async function slowTab({ context }: Chromium): Promise<Page> {
  const page = await context.newPage()
  await (await context.newCDPSession(page)).send('Emulation.setCPUThrottlingRate', { rate: 4 })
  return page
}

/** By the page's own clock: from the start of its navigation to the frame in which `selector` shows these texts. */
export async function timeToShow(page: Page, url: string, selector: string, texts: string[]): Promise<number> {
  await page.addInitScript(`new MutationObserver((_, observer) => {
    const found = [...document.querySelectorAll(${JSON.stringify(selector)})]
    if (!found.some((element) => ${JSON.stringify(texts)}.every((text) => element.textContent.includes(text)))) return
    observer.disconnect()
    requestAnimationFrame(() => setTimeout(() => console.log('shown', performance.now())))
  }).observe(document, { childList: true, subtree: true, characterData: true })`)
  const shown = page.waitForEvent('console', {
    predicate: (message) => message.text().startsWith('shown '),
    timeout: 120_000,
  })
  const [message] = await Promise.all([shown, page.goto(url, { waitUntil: 'commit' })])
  return Number(message.text().split(' ')[1])
}
