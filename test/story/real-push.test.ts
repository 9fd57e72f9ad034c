// Real Web Push: the browser subscribes at a loopback push service, and decrypts what the relay sends there.
import { describe, expect, onTestFinished, test } from 'vitest'
import { inviteLink } from '#protocol'
import { printed, testSandbox } from '../hook/desk.ts'
import { openInvite } from '../rigs/app.ts'
import { startAutopush } from '../rigs/autopush.ts'
import { startChromium } from '../rigs/chromium.ts'
import { startFcm } from '../rigs/fcm.ts'
import { startFirefox } from '../rigs/firefox.ts'
import { pairInApp, startHook } from '../rigs/machine.ts'
import { startNotificationDaemon } from '../rigs/notification-daemon.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'
import { startRelay } from '../rigs/relay.ts'

const run = (command) => payload('PermissionRequest.Bash', { tool_input: { command } })

async function started(starting) {
  const resource = await starting
  onTestFinished(() => resource.stop())
  return resource
}

async function around(startPush) {
  const [push, daemon] = [await started(startPush()), await started(startNotificationDaemon())]
  const relay = await started(startRelay({ env: { NODBELL_PUSH_HOSTS: push.origin } }))
  return { push, daemon, relay, sandbox: await testSandbox() }
}

describe.skipIf(missing('chromium', 'dbus-daemon', 'openssl'))('in Chromium, with the app closed', () => {
  test('the notification shows the command, and its buttons answer', async () => {
    const { push, daemon, relay, sandbox } = await around(startFcm)
    const browser = await started(startChromium({ push, daemon, screen: 'desktop' }))
    const app = await openInvite(browser, relay.origin, relay.invite)
    await app.turnOnNotifications()
    await pairInApp(sandbox, app, relay.origin)
    await daemon.waitFor('Paired')
    await app.page.close()
    await browser.stopWorkers()

    const plain = startHook(sandbox, run('npm test'))
    const first = await daemon.waitFor('npm test')
    expect(first.title).toBe('build-box / project')
    first.press('Allow')
    expect(await printed(plain)).toEqual({ behavior: 'allow' })

    const risky = startHook(sandbox, run('rm -rf data'))
    const second = await daemon.waitFor('rm -rf data')
    expect(second.buttons).not.toContain('Allow')
    second.press('Deny')
    expect(await printed(risky)).toMatchObject({ behavior: 'deny' })

    const ended = startHook(sandbox, run('npm run deploy'))
    const stale = await daemon.waitFor('npm run deploy')
    expect((await ended.kill('SIGTERM')).stdout).toBe('')
    await expect.poll(async () => (await sandbox.nodbell(['log'])).stdout).toContain('withdrawn')
    stale.press('Allow')
    await daemon.waitFor('was not sent')

    expect(await sandbox.nodbell(['test'])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Phone: shown after [\d.]+ s/),
    })
  })
})

describe.skipIf(missing('firefox', 'dbus-daemon'))('in Firefox, with the app closed', () => {
  test('the notification shows the command, also after the browser was shut or lost its subscription', async () => {
    const { push, daemon, relay, sandbox } = await around(startAutopush)
    const firefox = await started(startFirefox({ push, daemon }))
    const page = await firefox.open(inviteLink(relay.origin, relay.invite.replaceAll('-', '')))
    const press = (name) => page.locator(`::-p-xpath(//button[normalize-space()="${name}"])`).click()
    async function addMachine(code) {
      await press('Add a machine')
      await page.locator('input').fill(code)
      for (const name of ['Continue', 'Confirm']) await press(name)
      return page
        .locator('[data-check]')
        .map((element) => element.textContent)
        .wait()
    }
    await press('Get started')
    await press('Turn on notifications')
    await page.waitForSelector('[aria-label="Notifications"]', { hidden: true })
    await pairInApp(sandbox, { addMachine }, relay.origin)
    await daemon.waitFor('Paired')
    await page.close()

    const hook = startHook(sandbox, run('echo こんにちは'))
    ;(await daemon.waitFor('echo こんにちは')).press('Deny')
    expect(await printed(hook)).toMatchObject({ behavior: 'deny' })

    await firefox.restart(() => sandbox.nodbell(['send', 'Sent while it was shut']))
    expect((await daemon.waitFor('Sent while it was shut')).title).toContain('build-box')

    // No page is open, so only the worker can have subscribed again.
    push.forget()
    await expect
      .poll(
        async () => {
          await sandbox.nodbell(['send', 'Subscribed again'])
          return daemon.history.map(({ body }) => body).join()
        },
        { interval: 500 },
      )
      .toContain('Subscribed again')
  })
})
