// Retakes the pictures in docs/images, from the built relay and app in a real browser. Given a folder, it instead puts a
// sheet of each screen there for review, in two sizes, light and dark, and prints what axe finds.
import { mkdir } from 'node:fs/promises'
import type { Body } from '#protocol'
import { type Account, deliver, startAccount } from '../test/app/account.ts'
import { axeFindings } from '../test/app/axe.ts'
import { bodies } from '../test/app/bodies.ts'
import { send } from '../test/rigs/members.ts'
import { startPushService } from '../test/rigs/push-service.ts'
import { quickPush } from '../test/rigs/quick-push.ts'
import { sendReceipt } from '../test/rigs/sending.ts'
import { fillAccount, type Sample } from './sample-account.ts'

type Look = { width: number; height: number; colorScheme: 'light' | 'dark' }
type Shot = Look & { image: Buffer }

const [reviewFolder] = process.argv.slice(2)
const PHONE = { width: 390, height: 844 }
const light: Look = { ...PHONE, colorScheme: 'light' }
const dark: Look = { ...PHONE, colorScheme: 'dark' }
const small: Look = { width: 320, height: 568, colorScheme: 'light' }
const wide: Look = { width: 1280, height: 800, colorScheme: 'light' }
const news = { request: false, urgency: 'normal' } as const

/** The screen at a route, once it shows `selector` and its buttons have settled. */
async function shoot({ app }: Account, route: string, selector: string, look: Look): Promise<Shot> {
  const { page } = app
  await page.setViewportSize(look)
  await page.emulateMedia(look)
  await app.go(route)
  await page.locator(selector).first().waitFor()
  await page.waitForFunction(() => !document.querySelector('[data-settling=true]:disabled, .pending'))
  return { ...look, image: await page.screenshot({ animations: 'disabled' }) }
}

async function sideBySide({ browser, app }: Account, shots: Shot[], path: string): Promise<void> {
  const sheet = await browser.context.newPage()
  const picture = ({ width, image }: Shot): string =>
    `<img style="width:${width}px;margin:12px;border-radius:28px;outline:1px solid #8886" src="data:image/png;base64,${image.toString('base64')}">`
  await sheet.setViewportSize({
    width: shots.reduce((sum, { width }) => sum + width + 24, 0),
    height: PHONE.height + 24,
  })
  await sheet.setContent(
    `<meta name="viewport" content="width=device-width"><body style="margin:0;display:flex;align-items:start">${shots.map(picture).join('')}`,
  )
  await sheet.screenshot({ path, omitBackground: true })
  await sheet.close()
  await app.page.bringToFront()
}

async function forReadme(account: Account, sample: Sample, path: string): Promise<void> {
  const home = await shoot(account, '#/', 'nav li:nth-child(10)', light)
  const live = await shoot(account, sample.live.route, '.chat-rows strong', dark)
  const { draft } = await sample.send(0, sample.edit)
  const card = await shoot(account, `#/event/${draft.id}`, '[data-syntax]', light)
  await sideBySide(account, [home, live, card], path)
}

async function forReview(account: Account, sample: Sample, prefix: string): Promise<void> {
  const { app, machine, relay } = account
  async function sheet(name: string, route: string, selector: string, looks = [light, dark, small]): Promise<void> {
    const shots: Shot[] = []
    for (const look of looks) {
      shots.push(await shoot(account, route, selector, look))
      for (const finding of await axeFindings(app.page)) console.log(`${prefix}${name}: ${finding}`)
    }
    await sideBySide(account, shots, `${prefix}${name}.png`)
  }
  const message = (title: string, text: string): Body => ({ subject: { kind: 'message', title, text } })

  await sample.send(2, { subject: { kind: 'working', prompt: 'Move orders to the new schema' } }, 50, {
    ...news,
    urgency: 'none',
  })
  const allowed = await sample.send(2, bodies.command, 45)
  await app.go()
  await app.page.locator('.card [type="submit"]').click()
  await deliver(machine, allowed)
  const withdrawn = await sample.send(2, bodies.file, 12)
  await sendReceipt(machine, withdrawn.draft.id, { state: 'withdrawn', reason: 'terminal' })
  await sample.send(2, bodies.finished, 9, news)
  await send(machine, { ...news, conversation: 'cron', body: message('Backup', 'Saved 4.2 GB in 3 min') })
  await app.page.locator('.card').waitFor({ state: 'detached' })
  await app.page.reload()
  await sheet('home', '#/', '.messages')
  await sheet('live', sample.live.route, '.chat-rows strong')
  await sheet('messages', '#/messages', 'article')

  const { draft } = await sample.send(2, bodies.command, 2)
  await Promise.all([sample.send(0, bodies.file, 1), sample.send(1, bodies.questions)])
  for (const disk of ['sda', 'sdb'])
    await send(machine, { request: false, conversation: 'cron', body: message('Disk', `${disk} is 95% full`) })
  await sheet('waiting', '#/', '[data-brief]')
  await sheet('request', `#/event/${draft.id}`, 'article')
  await sheet('conversation', sample.plain.route, 'article')
  await sheet('wide', sample.plain.route, 'article', [wide])
  await sheet('wide-home', '#/', 'article', [{ ...wide, colorScheme: 'dark' }])

  await app.go('#/search')
  await app.page.getByRole('searchbox').fill('shop')
  await sheet('search', '#/search', 'main li')
  await app.go('#/settings')
  await app.page.locator('select').first().selectOption({ index: 2 })
  await sheet('settings', '#/settings', 'select')
  await sample.send(0, bodies.finished, 0, news)
  await sheet('rings', '#/push', '.ring')
  await sheet('members', '#/members', 'main li')
  await Promise.all(sample.links.splice(0).map((link) => link.stop()))
  await relay.kill()
  await sheet('offline', '#/', '.pill')
  await sheet('offline-conversation', sample.plain.route, 'article')
}

await mkdir(reviewFolder ?? 'docs/images', { recursive: true })
const push = await startPushService()
try {
  for (const language of ['en', 'ja'] as const) {
    const account = await startAccount(
      { push: quickPush(push), deviceScaleFactor: reviewFolder ? 1 : 2 },
      { env: { NODBELL_PUSH_HOSTS: push.origin } },
    )
    let sample: Sample | undefined
    try {
      const { app } = account
      await app.turnOnNotifications()
      sample = await fillAccount(account, language)
      await app.go('#/settings')
      const label = language === 'ja' ? '日本語' : 'English'
      await Promise.all([app.page.waitForEvent('load'), app.page.getByLabel('Language').selectOption({ label })])
      if (reviewFolder) await forReview(account, sample, `${reviewFolder}/${language}-`)
      else await forReadme(account, sample, `docs/images/app${language === 'ja' ? '.ja' : ''}.png`)
    } finally {
      await Promise.all(sample?.links.map((link) => link.stop()) ?? [])
      await account.stop()
    }
  }
} finally {
  await push.stop()
}
