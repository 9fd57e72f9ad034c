// What the hook does when the relay, or the machine's own files, let it down.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { limits, pause, randomId, sendAnswer } from '#protocol'
import { cards, linkOf, startHook, waitForCard, waitForEnd, waitForStatus } from '../rigs/machine.ts'
import { draftOf } from '../rigs/members.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { payload } from '../rigs/payloads.ts'
import { until } from '../rigs/until.ts'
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
  const texts = async (phone) => (await cards(phone)).slice(1).map(({ preview }) => preview.text)

  test.each([
    ['no answer', down],
    ["a proxy's own page", () => new Response('<h1>Not Found</h1>', { status: 404 })],
  ])('rings once the relay is back from %s, with nothing else run', async (_, outage) => {
    const { sandbox, phone, middleman, queue, run } = await watchedDesk()
    middleman.lie(/./, outage)
    // No link runs yet, so these leave a process behind for the queue.
    expect((await sandbox.nodbell(['send', 'sent'])).stderr).toContain('queued')
    await sandbox.nodbell(['run', '--title', 'job', '--', 'echo', 'ran'])
    middleman.lie()
    await expect.poll(() => texts(phone)).toEqual(['sent', expect.stringContaining('ran')])

    middleman.lie(/./, outage)
    await run(event('StopFailure', { last_assistant_message: 'failed' }))
    const unattended = { CLAUDE_CODE_SESSION_ATTENDED: '0', CLAUDE_PID: String(sandbox.start('cat').pid) }
    await run(event('SessionEnd.clear'))
    await startHook(sandbox, event('Stop', { session_id: 'run', last_assistant_message: 'printed' }), unattended).exited
    const end = await startHook(sandbox, event('SessionEnd.other', { session_id: 'run' }), unattended).exited
    expect(end).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('has not rung') })
    middleman.lie()
    await expect.poll(async () => (await texts(phone)).slice(2)).toEqual(['failed', 'printed'])
    expect((await cards(phone)).slice(1).map(({ preview }) => preview.late)).toEqual(Array(4).fill(true))
    await expect.poll(() => readdirSync(queue)).toEqual([])
  })

  test("gives a prompt's place to a notice when it is full, and drops a damaged file without quoting it", async () => {
    const { sandbox, phone, middleman, queue, run } = await watchedDesk()
    middleman.lie(/./, down)
    await run(event('UserPromptSubmit', { prompt: 'crowded out' }))
    const link = linkOf(sandbox)
    process.kill(link, 'SIGSTOP')
    const notice = (id) =>
      draftOf({ id, request: false, urgency: 'none', body: { subject: { kind: 'message', text: 'old' } } })
    for (let count = 1; count < limits.queuedEvents; count++)
      writeFileSync(join(queue, String(count)), JSON.stringify({ notice: notice(randomId()) }))
    process.kill(link, 'SIGCONT')
    await run(event('StopFailure', { last_assistant_message: 'kept' }))
    expect(readdirSync(queue).filter((name) => name.endsWith('-spare'))).toEqual([])
    expect(await sandbox.nodbell(['send', 'one too many'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('queue is full'),
    })
    for (let count = 1; count < limits.queuedEvents; count++) writeFileSync(join(queue, String(count)), 'hunter2')
    middleman.lie()
    await waitForCard(phone, ({ preview }) => preview.text === 'kept')
    await expect.poll(() => readdirSync(queue)).toEqual([])
    expect(await texts(phone)).not.toContain('crowded out')
    expect((await sandbox.nodbell(['log', '-n', '500'])).stdout).not.toContain('hunter2')
  })

  test('does not ring for a need that the conversation has moved past', async () => {
    const { phone, middleman, run } = await watchedDesk()
    middleman.lie(/./, down)
    await run(event('Notification.idle_prompt', { notification_type: 'agent_needs_input' }))
    await run(event('UserPromptSubmit', { prompt: 'moved on' }))
    // A call that was made before the prompt may still be on its way, and the receipt follows it.
    await until('the receipt', () => middleman.traffic.some(({ sent }) => sent.includes('"receipt"')))
    middleman.lie()
    await expect.poll(() => texts(phone)).toEqual(['moved on'])
  })

  test('closes the card of a request whose arrival the machine never heard of', async () => {
    const { ask, phone, middleman } = await watchedDesk()
    middleman.lie(/batch$/, async ({ sent }, forward) => down(sent.includes('"receipt"') || (await forward())))
    const { hook, card } = await ask(event('PermissionRequest.Bash'))
    await hook.kill('SIGTERM')
    middleman.lie()
    expect((await waitForEnd(phone, card.id)).record.state).toBe('withdrawn')
  })
})

describe('a waiting request', () => {
  test("outlasts a proxy's own page in the relay's place, and so does a script's question", async () => {
    const { sandbox, phone, middleman } = await watchedDesk()
    middleman.lie(/./, () => new Response('<h1>Not Found</h1>', { status: 404 }))
    const before = middleman.traffic.length
    const question = sandbox.startNodbell(['ask', 'Deploy?'])
    await expect.poll(() => middleman.traffic.length).toBeGreaterThan(before + 3)
    const hook = startHook(sandbox, event('PermissionRequest.Bash.subagent'))
    await expect.poll(() => middleman.traffic.length).toBeGreaterThan(before + 16)
    middleman.lie()
    for (const kind of ['confirm', 'command']) {
      await sendAnswer(phone, await waitForCard(phone, ({ preview }) => preview.kind === kind), { kind: 'allow' })
    }
    expect([await printed(hook), (await question.exited).stdout]).toEqual([{ behavior: 'allow' }, 'yes\n'])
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

test('a run with no terminal does not end before a slow relay has its last notice', async () => {
  const { sandbox, phone, middleman } = await watchedDesk()
  const run = (name) => startHook(sandbox, event(name), { CLAUDE_CODE_SESSION_ATTENDED: '0' }).exited
  await run('UserPromptSubmit')
  await waitForStatus(phone, ({ state }) => state === 'working')
  middleman.lie(/batch$/, () => pause(300))
  await run('Stop')
  const { stderr } = await run('SessionEnd.other')
  // On a busy computer the run's patience may end first, and it then has to say so.
  const outcome = stderr || (await cards(phone)).at(-1).preview.kind
  expect(outcome).toMatch(/^finished$|has not rung/)
})

test("a conversation's end is told by the next link, if the relay was away until this one had gone", async () => {
  const { sandbox, phone, middleman, run } = await watchedDesk()
  await run(event('UserPromptSubmit'))
  const { conversation } = await waitForStatus(phone, ({ state }) => state === 'working')
  middleman.lie(/./, down)
  await run(event('SessionStart.startup', { hook_event_name: 'SessionEnd', reason: 'prompt_input_exit' }))
  const link = linkOf(sandbox)
  process.kill(link, 'SIGKILL')
  await until('the link to die', () => linkOf(sandbox) !== link)
  middleman.lie()
  const another = { CLAUDE_PID: String(sandbox.start('sleep', ['600']).pid) }
  await startHook(sandbox, event('SessionStart.startup', { session_id: 'next' }), another).exited
  await waitForStatus(phone, (status) => status.conversation === conversation && status.state === 'ended')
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
    await waitForCard(phone, ({ preview }) => preview.kind === 'failed')
    expect((await sandbox.nodbell(['log'])).stdout).toContain('no value for typing')
  })
})
