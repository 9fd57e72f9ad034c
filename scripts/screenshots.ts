// Retakes the pictures in docs/images, from the built relay and app in a real browser.
import { mkdir } from 'node:fs/promises'
import type { Page } from 'playwright-core'
import type { Body, Connection, Draft } from '#protocol'
import { pair, startAccount } from '../test/app/account.ts'
import { bodies } from '../test/app/bodies.ts'
import { send } from '../test/rigs/members.ts'
import { startPushService } from '../test/rigs/push-service.ts'
import { quickPush } from '../test/rigs/quick-push.ts'

const FOLDER = 'docs/images'
const PHONE = { width: 390, height: 844 }
const MINUTE = 60_000

const push = await startPushService()
const account = await startAccount(
  { push: quickPush(push), deviceScaleFactor: 2 },
  { env: { NODBELL_PUSH_HOSTS: push.origin } },
)
const { app, machine: devbox, relay, browser } = account
const { page } = app

async function event(
  machine: Connection,
  project: string,
  branch: string,
  body: Body,
  minutesAgo: number,
  changes: Partial<Draft> = {},
): Promise<string> {
  const context = { project, branch, agent: 'Claude Code' }
  const { draft } = await send(machine, {
    conversation: branch,
    context,
    body,
    at: Date.now() - minutesAgo * MINUTE,
    ...changes,
  })
  return draft.id
}

const working = (
  machine: Connection,
  project: string,
  branch: string,
  prompt: string,
  minutesAgo: number,
): Promise<string> =>
  event(machine, project, branch, { subject: { kind: 'working', prompt } }, minutesAgo, {
    request: false,
    urgency: 'none',
  })

/** The phone's screen at a route, once its buttons have settled. */
async function shoot(route: string, colorScheme: 'light' | 'dark'): Promise<Buffer> {
  await page.emulateMedia({ colorScheme })
  await app.go(route)
  await page.reload()
  await page.getByRole('article').first().waitFor()
  await page.waitForFunction(() => !document.querySelector('[data-settling=true]:disabled, .pending'))
  return page.screenshot({ animations: 'disabled' })
}

async function sideBySide(sheet: Page, shots: Buffer[], path: string): Promise<void> {
  const style = `width:${PHONE.width}px;margin:12px;border-radius:28px;outline:1px solid #8886`
  await sheet.setViewportSize({ width: shots.length * (PHONE.width + 24), height: PHONE.height + 24 })
  await sheet.setContent(
    `<body style="margin:0;display:flex">${shots.map((shot) => `<img style="${style}" src="data:image/png;base64,${shot.toString('base64')}">`).join('')}`,
  )
  await sheet.screenshot({ path, omitBackground: true })
}

try {
  await app.turnOnNotifications()
  const gpu = await pair(relay.origin, 'gpu-01', app.addMachine)
  await working(gpu, 'ranker', 'main', 'Profile the training loop', 21)
  await working(devbox, 'shop', 'orders', 'Move orders to the new schema', 9)
  await working(devbox, 'shop', 'fix/coupons', 'Coupons apply twice after a reload', 6)
  await event(devbox, 'shop', 'fix/coupons', { ...bodies.file, takes: ['reason', 'stop'] }, 1)
  await event(devbox, 'shop', 'orders', bodies.command, 2)
  const question = await event(gpu, 'accounts', 'sessions', bodies.questions, 0)
  const plan = await event(devbox, 'shop', 'coupons-v2', bodies.plan, 0)

  await mkdir(FOLDER, { recursive: true })
  const sheet = await browser.context.newPage()
  for (const [label, suffix] of [
    ['English', ''],
    ['日本語', '.ja'],
  ] as const) {
    await page.bringToFront()
    await app.go('#/settings')
    await Promise.all([
      page.waitForEvent('load'),
      page.locator('select', { hasText: '日本語' }).selectOption({ label }),
    ])
    const shots = [
      await shoot('#/', 'light'),
      await shoot(`#/event/${plan}`, 'dark'),
      await shoot(`#/event/${question}`, 'light'),
    ]
    await sideBySide(sheet, shots, `${FOLDER}/app${suffix}.png`)
  }
} finally {
  await Promise.all([account.stop(), push.stop()])
}
