// What the hook does when the relay, or the machine's own files, let it down.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test } from 'vitest'
import { limits } from '#protocol'
import { cards, startHook, waitForCard, waitForEnd } from '../rigs/machine.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { payload } from '../rigs/payloads.ts'
import { fakeProgram, onScreen } from '../scripts/screen.ts'
import { openDesk, printed, testSandbox, useServices } from './desk.ts'

const services = useServices()
const event = (name, changes) => payload(name, { session_id: 'one', ...changes })
const down = () => Promise.reject(new Error('down'))
const timedOut = { behavior: 'deny', message: expect.stringContaining('timed out') }

async function watchedDesk() {
  const middleman = await startMiddleman(services.relay.origin)
  onTestFinished(middleman.stop)
  const desk = await openDesk(services, { origin: middleman.origin })
  const queue = join(desk.sandbox.nodbellHome, 'machines', desk.machine, 'queue')
  return { ...desk, middleman, queue, run: (input) => startHook(desk.sandbox, input).exited }
}

describe('the queue', () => {
  test("keeps only a conversation's newest status, and gives even that place to a notice", async () => {
    const { sandbox, phone, middleman, queue, run } = await watchedDesk()
    middleman.lie(/./, down)
    await run(event('UserPromptSubmit', { session_id: 'two', prompt: 'crowded out' }))
    for (const prompt of ['older', 'newer']) await run(event('UserPromptSubmit', { prompt }))
    expect(readdirSync(queue)).toHaveLength(2)

    for (let count = 2; count < limits.queuedEvents; count++) writeFileSync(join(queue, String(count)), 'hunter2')
    await run(event('StopFailure', { last_assistant_message: 'kept' }))
    middleman.lie()
    await sandbox.nodbell(['status'])
    expect((await cards(phone)).slice(1).map(({ preview }) => preview.text)).toEqual(['newer', 'kept'])
    expect((await sandbox.nodbell(['log', '-n', '500'])).stdout).not.toContain('hunter2')
  })

  test('does not ring for a need that the conversation has moved past', async () => {
    const { phone, middleman, run } = await watchedDesk()
    middleman.lie(/./, down)
    await run(event('Notification.idle_prompt', { notification_type: 'agent_needs_input' }))
    middleman.lie()
    await run(event('UserPromptSubmit'))
    const need = await waitForCard(phone, ({ preview }) => preview.kind === 'attention')
    expect(need).toMatchObject({ preview: { urgency: 'none' }, record: { state: 'noted' } })
  })

  test('closes the card of a request whose arrival the machine never heard of', async () => {
    const { sandbox, ask, phone, middleman } = await watchedDesk()
    middleman.lie(/./, async ({ path }, forward) => down(path.endsWith('receipt') || (await forward())))
    const { hook, card } = await ask(event('PermissionRequest.Bash'))
    await hook.kill('SIGTERM')
    middleman.lie()
    await sandbox.nodbell(['status'])
    expect((await cards(phone)).find(({ id }) => id === card.id).record.state).toBe('withdrawn')
  })
})

describe('a waiting request', () => {
  const polls = (middleman) => middleman.traffic.filter(({ path }) => path.endsWith('/wait')).length

  test("outlasts a proxy's own page in the relay's place", async () => {
    const { ask, middleman } = await watchedDesk()
    middleman.lie(/wait$/, () => 'Back soon')
    const { hook, answer } = await ask(event('PermissionRequest.Bash'))
    await expect.poll(() => polls(middleman)).toBeGreaterThan(0)
    middleman.lie()
    await answer({ kind: 'allow' })
    expect(await printed(hook)).toEqual({ behavior: 'allow' })
  })

  test('that fails for good is handed back, and is not said to have timed out', async () => {
    const { ask, phone, middleman, run } = await watchedDesk()
    middleman.lie(/wait$/, () => ({ state: 'waiting', head: { seq: 1, hash: 'A'.repeat(43) } }))
    const { hook, card } = await ask(event('PermissionRequest.Bash'))
    expect(await printed(hook)).toBeUndefined()
    expect((await waitForEnd(phone, card.id)).record.state).toBe('handed_back')
    await run(event('Interrupt.stop'))
    await waitForCard(phone, ({ id, record }) => id === card.id && record.state === 'withdrawn')
  })

  test('that hides the terminal steps aside when a proxy is slow to say that the relay is down', async () => {
    const { ask, middleman } = await watchedDesk()
    middleman.lie(/(wait|about)$/, ({ path }) => sleep(path.endsWith('wait') ? 2100 : 0).then(down))
    expect(await printed((await ask(event('PermissionRequest.Bash.subagent'))).hook)).toBeUndefined()
  })

  test("whose hook is killed before its receipt is out is closed by the conversation's next step", async () => {
    const { ask, phone, middleman, run } = await watchedDesk()
    const { hook, card } = await ask(event('PermissionRequest.Bash'))
    middleman.lie(/receipt$/, () => hook.kill('SIGKILL').then(down))
    await hook.kill('SIGTERM')
    middleman.lie()
    await run(event('Interrupt.stop'))
    expect((await waitForEnd(phone, card.id)).record.state).toBe('withdrawn')
  })

  test('is withdrawn, with no decision, when its plan can no longer be read', async () => {
    const { ask, sandbox, phone } = await watchedDesk()
    const planFilePath = join(sandbox.dir, 'plan.md')
    const { hook, card } = await ask(
      event('PermissionRequest.ExitPlanMode', { tool_input: { plan: 'Add a table', planFilePath } }),
    )
    mkdirSync(planFilePath)
    expect(await printed(hook)).toBeUndefined()
    await waitForCard(phone, ({ id, record }) => id === card.id && record.state === 'withdrawn')
  })
})

test('with the relay down, a prompt still shows on the desktop', async () => {
  const { sandbox, middleman } = await watchedDesk()
  const calls = await fakeProgram(sandbox, 'notify-send')
  middleman.lie(/./, down)
  startHook(sandbox, event('Notification.permission_prompt'), onScreen)
  await expect.poll(async () => JSON.stringify(await calls())).toContain('needs your permission')
})

describe("with the machine's files damaged", () => {
  async function decisionWith(files, name = 'PermissionRequest.Bash') {
    const sandbox = await testSandbox()
    mkdirSync(sandbox.nodbellHome)
    for (const [file, text] of Object.entries(files)) writeFileSync(join(sandbox.nodbellHome, file), text)
    return printed(startHook(sandbox, event(name)))
  }

  test('the time-out that the user set still denies', async () => {
    const decisions = await Promise.all([
      decisionWith({ 'config.json': '{"deny-after": "1s"}', 'machine.json': '{' }),
      decisionWith({ 'config.json': '{"deny-after": "1s"}', 'machine.json': '{' }, 'PermissionRequest.Bash.subagent'),
      decisionWith({ 'config.json': '{"replys": "off", "deny-after": "1s"}' }),
      decisionWith({ 'config.json': '{"replies": "off"\n"deny-after": "1s"' }),
    ])
    expect(decisions).toEqual(Array(4).fill(timedOut))
  })

  test('an unquoted 1h is not taken for one second', async () => {
    expect(await decisionWith({ 'config.json': '{"deny-after": 1h}' })).toBeUndefined()
  })

  test('a slip in the settings does not silence the phone', async () => {
    const { sandbox, phone } = await openDesk(services)
    writeFileSync(join(sandbox.nodbellHome, 'config.json'), '{"typing": "soon"}')
    await startHook(sandbox, event('StopFailure')).exited
    expect((await cards(phone)).at(-1).preview.kind).toBe('failed')
    expect((await sandbox.nodbell(['log'])).stdout).toContain('no value for typing')
  })
})
