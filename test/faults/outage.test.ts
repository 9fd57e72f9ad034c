import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openDesk, printed, useServices } from '../hook/desk.ts'
import { cards, waitForEnd } from '../rigs/machine.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { payload } from '../rigs/payloads.ts'

const services = useServices()

/** A desk whose calls to the relay can be held: `hold` returns the calls that it caught, and a way to let them go. */
async function heldDesk() {
  const middleman = await startMiddleman(services.relay.origin)
  onTestFinished(middleman.stop)
  function hold(path, isHeld = () => true) {
    const held = { calls: [] }
    const released = new Promise((release) => Object.assign(held, { release }))
    middleman.lie(path, (call) => (isHeld(call) ? held.calls.push(call) && released : undefined))
    return held
  }
  return { ...(await openDesk(services, { origin: middleman.origin })), middleman, hold }
}

test('after an outage, one run sends the queue, and those beside it send only their own event', async () => {
  const { sandbox, phone, middleman, hold, ask } = await heldDesk()
  middleman.lie(/./, () => Promise.reject(new Error('down')))
  await sandbox.nodbell(['send', 'queued'])
  const { path } = middleman.traffic.at(-1)
  const held = hold(/./, (call) => call.path === path)
  await ask(payload('PermissionRequest.Bash'))
  await expect.poll(() => held.calls).toHaveLength(1)
  await sandbox.nodbell(['send', 'beside it'])
  expect(held.calls).toHaveLength(1)
  held.release()
  await expect.poll(async () => (await cards(phone)).map(({ preview }) => preview.text)).toContain('queued')
})

test('receipts that cannot be posted share one process, which posts them all', async () => {
  const { sandbox, phone, machine, hold, ask } = await heldDesk()
  const bash = payload('PermissionRequest.Bash')
  const asked = [await ask(bash), await ask(bash), await ask(bash)]
  const held = hold(/receipt$/)
  for (const { hook, answer } of asked) {
    await answer({ kind: 'allow' })
    await printed(hook)
    await expect.poll(() => existsSync(join(sandbox.nodbellHome, 'machines', machine, 'retrying'))).toBe(true)
  }
  await sandbox.nodbell(['hook', '--flush'])
  expect(held.calls.filter(({ path }) => path.includes(asked[0].card.id)).length).toBeLessThanOrEqual(2)
  held.release()
  for (const { card } of asked) expect((await waitForEnd(phone, card.id)).record.state).toBe('delivered')
})
