import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { printed, testSandbox, useServices } from '../hook/desk.ts'
import { openInvite } from '../rigs/app.ts'
import { startChromium } from '../rigs/chromium.ts'
import { CODE, startHook } from '../rigs/machine.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'
import { quickPush } from '../rigs/quick-push.ts'

const SECRET = 'plantedsecret7431'

/** The text as it is, in hex, and in base64 and base64url at each of the three alignments. */
function disguises(text) {
  const aligned = ['', 'x', 'xx'].flatMap((lead) =>
    ['base64', 'base64url'].map((code) =>
      Buffer.from(lead + text)
        .toString(code)
        .slice(4, -4),
    ),
  )
  return [text, Buffer.from(text).toString('hex'), ...aligned]
}

const found = (haystack, text) => disguises(text).some((needle) => haystack.includes(needle))

describe.skipIf(missing('chromium'))('a secret in every name, path, command, reason and message', () => {
  const services = useServices()

  test('is nowhere in the database, the logs, the traffic or the push', async () => {
    const { relay } = services
    const [wire, push, sandbox] = [await startMiddleman(relay.origin), quickPush(services.push), await testSandbox()]
    const browser = await startChromium({ push })
    onTestFinished(() => Promise.all([browser.stop(), wire.stop()]))
    const app = await openInvite(browser, wire.origin, relay.invite, `phone-${SECRET}`)
    await app.turnOnNotifications()
    const pair = sandbox.startNodbell(['pair', wire.origin, '--name', `box-${SECRET}`, '--no-install'], {
      input: 'y\n',
    })
    const code = await pair.waitFor(CODE)
    await app.addMachine(code)
    await pair.exited

    const place = { session_id: SECRET, cwd: `/srv/${SECRET}` }
    const hook = startHook(
      sandbox,
      payload('PermissionRequest.Bash', { ...place, tool_input: { command: `login ${SECRET}` } }),
      { NODBELL_HOST: SECRET },
    )
    await app.press('login', 'Deny with a reason…')
    await app.card('login').getByLabel('Reason').fill(SECRET)
    await app.press('login', 'Deny')
    expect(await printed(hook)).toEqual({ behavior: 'deny', message: SECRET })
    await app.putAway()
    startHook(sandbox, payload('Stop', { ...place, last_assistant_message: `Done: ${SECRET}` }))
    await expect.poll(async () => JSON.stringify(await browser.notifications(app.page))).toContain(`Done: ${SECRET}`)

    await relay.kill()
    const files = readdirSync(relay.dataDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    const seen = {
      database: Buffer.concat(files.map((file) => readFileSync(join(file.parentPath, file.name)))),
      logs: relay.logs,
      traffic: JSON.stringify(wire.traffic.filter(({ path }) => path.startsWith('/api/'))),
      // Even with the push service's own encryption taken off.
      push: JSON.stringify(push.subscriptions[0].messages.map(({ text, headers }) => [text, headers])),
    }
    const { account } = JSON.parse(readFileSync(join(sandbox.nodbellHome, 'machine.json'), 'utf8'))
    const where = (text) => Object.keys(seen).filter((name) => found(seen[name], text))
    // The search does find what the relay is meant to have.
    expect(where(account)).toEqual(['database', 'logs', 'traffic'])
    for (const hidden of [SECRET, code, code.replaceAll('-', ''), '"kind":"deny"']) expect(where(hidden)).toEqual([])
  })
})
