import { describe, expect, onTestFinished, test } from 'vitest'
import { askAndAllow } from '../deploy/main-job.ts'
import { openDesk, printed, testSandbox, useServices } from '../hook/desk.ts'
import { openInvite } from '../rigs/app.ts'
import { startChromium } from '../rigs/chromium.ts'
import { offBy, shiftClock } from '../rigs/clock.ts'
import { pairInApp, startHook, waitForEnd } from '../rigs/machine.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'

const DAY = 24 * 60 * 60_000
const services = useServices()

async function diagnosis(sandbox, env) {
  const { findings } = JSON.parse((await sandbox.nodbell(['doctor', '--json'], { env })).stdout)
  return Object.fromEntries(findings.map(({ check, status, message }) => [check, `${status}: ${message}`]))
}

async function setRelayClock(ms) {
  await services.relay.restart(offBy(ms))
  onTestFinished(() => services.relay.restart({ NODE_OPTIONS: undefined }))
}

describe.each([
  ['two days ahead', 2 * DAY],
  ['two days behind', -2 * DAY],
])('with a clock that is %s', (_, ms) => {
  test('a machine rings and gets its answer, and doctor names the clock', async () => {
    const { sandbox, phone, subscribe } = await openDesk(services)
    const subscription = await subscribe()
    await askAndAllow(sandbox, phone, 'make deploy', offBy(ms))
    await sandbox.nodbell(['send', 'done'], { env: offBy(ms) })
    await subscription.nextMessage()
    expect((await diagnosis(sandbox, offBy(ms))).clock).toMatch(/^warning: It is .* here and .* at the relay/)
    expect((await diagnosis(sandbox)).clock).toMatch(/^ok/)
  })

  test('a relay carries answers, and doctor names the clock and the pushes that are refused for it', async () => {
    const { sandbox, phone, subscribe } = await openDesk(services)
    const subscription = await subscribe()
    await setRelayClock(ms)
    await askAndAllow(sandbox, phone, 'make deploy')
    await sandbox.nodbell(['send', 'done'])
    await expect
      .poll(() => diagnosis(sandbox))
      .toMatchObject({ clock: expect.stringMatching(/^warning/), push: expect.stringMatching(/^fault.*403/) })
    expect(subscription.messages).toEqual([])
  })

  test.skipIf(missing('chromium'))('a device shows a request and answers it, also after a reload', async () => {
    const [sandbox, browser] = [await testSandbox(), await startChromium()]
    onTestFinished(browser.stop)
    await browser.context.addInitScript(shiftClock(ms))
    const app = await openInvite(browser, services.relay.origin, await services.relay.newInvite())
    expect(Math.round(((await app.page.evaluate('Date.now()')) - Date.now()) / DAY)).toBe(ms / DAY)
    await pairInApp(sandbox, app, services.relay.origin)
    const hook = startHook(sandbox, payload('PermissionRequest.Bash', { tool_input: { command: 'make deploy' } }))
    await app.card('make deploy').waitFor()
    await app.page.reload()
    await app.press('make deploy', 'Allow')
    expect(await printed(hook)).toEqual({ behavior: 'allow' })
  })
})

test("a relay's clock that jumps past a waiting request's time expires it, and decides nothing", async () => {
  const { ask, phone } = await openDesk(services)
  const { hook, card } = await ask(payload('PermissionRequest.Bash'))
  await setRelayClock(DAY)
  expect(await printed(hook)).toBeUndefined()
  expect((await waitForEnd(phone, card.id)).record.state).toBe('expired')
})
