import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { cards, linkOf, startHook, statuses, waitForCard, waitForEnd, waitForStatus } from '../rigs/machine.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'
import { openTerminal } from '../rigs/terminal.ts'
import { until } from '../rigs/until.ts'
import { fakeProgram, onScreen } from '../scripts/screen.ts'
import { openDesk, printed, useServices } from './desk.ts'

const services = useServices()
const event = (name, changes) => payload(name, { session_id: 'one', ...changes })
const rungFor = ({ messages }) => messages.map(({ text }) => JSON.parse(text).notification.data.id)

/** Rings for a request from another conversation, and waits for that: whatever was going to ring before it has. */
async function ringsSoFar(desk, subscription) {
  const marker = event('PermissionRequest.Bash', { session_id: 'other', tool_input: { command: 'marker' } })
  const hook = startHook(desk.sandbox, marker)
  const card = await waitForCard(
    desk.phone,
    ({ preview, record }) => preview.text === 'marker' && record.state === 'waiting',
  )
  await expect.poll(() => rungFor(subscription)).toContain(card.id)
  await hook.kill()
  await waitForEnd(desk.phone, card.id)
  const markers = (await cards(desk.phone)).filter(({ preview }) => preview.text === 'marker').map(({ id }) => id)
  return rungFor(subscription).filter((id) => !markers.includes(id))
}

describe('one ring for one thing', () => {
  test('a prompt fires both PermissionRequest and Notification', async () => {
    const desk = await openDesk(services)
    const subscription = await desk.subscribe()
    const { card } = await desk.ask(event('PermissionRequest.Bash'))
    await startHook(desk.sandbox, event('Notification.permission_prompt')).exited
    expect(await ringsSoFar(desk, subscription)).toEqual([card.id])
  })

  test("a background session's prompt can be answered, and is also announced by the session that lists it", async () => {
    const desk = await openDesk(services)
    const subscription = await desk.subscribe()
    const { pid } = desk.sandbox.start('sleep', ['600'])
    const sessions = join(desk.sandbox.claudeConfig, 'sessions')
    await mkdir(sessions)
    const session = { pid, sessionId: 'one', kind: 'bg', name: 'Fix the build', status: 'waiting' }
    await writeFile(join(sessions, `${pid}.json`), JSON.stringify(session))
    const env = { CLAUDE_PID: String(pid), CLAUDE_CODE_SESSION_ATTENDED: '0' }
    const announce = (name) =>
      event('Notification.idle_prompt', {
        session_id: 'list',
        notification_type: 'agent_needs_input',
        message: `${name} needs your input: approve Bash: make`,
      })

    const { hook, card, answer } = await desk.ask(event('PermissionRequest.Bash'), env)
    await startHook(desk.sandbox, announce('Fix the build')).exited
    await startHook(desk.sandbox, event('Notification.permission_prompt'), env).exited
    const other = await desk.ask(announce('Another'))
    expect(other.card.body.subject).toMatchObject({ message: expect.stringContaining('Another') })
    expect((await ringsSoFar(desk, subscription)).sort()).toEqual([card.id, other.card.id].sort())
    await answer({ kind: 'allow' })
    expect(await printed(hook)).toMatchObject({ behavior: 'allow' })
  })

  test('a prompt that fires only Notification still rings, and closes with its turn', async () => {
    const desk = await openDesk(services)
    const { card } = await desk.ask(event('Notification.permission_prompt'))
    expect(card).toMatchObject({ preview: { kind: 'attention', urgency: 'high' }, record: { state: 'waiting' } })
    startHook(desk.sandbox, event('Stop'))
    expect((await waitForEnd(desk.phone, card.id)).record.state).toBe('withdrawn')
  })

  test('a notification arrives after its conversation has ended', async () => {
    const desk = await openDesk(services)
    for (const name of ['SessionStart.startup', 'SessionEnd.other', 'Notification.idle_prompt'])
      await startHook(desk.sandbox, event(name)).exited
    await desk.sandbox.nodbell(['send', 'This follows all that the link has sent.'])
    expect(await statuses(desk.phone)).toMatchObject([{ state: 'ended' }])
  })

  test('a Stop is followed by idle_prompt', async () => {
    const desk = await openDesk(services)
    const subscription = await desk.subscribe()
    const { card } = await desk.ask(event('Stop'))
    await startHook(desk.sandbox, event('Notification.idle_prompt')).exited
    expect(await ringsSoFar(desk, subscription)).toEqual([card.id])
  })

  test('a Stop rings only once its background agents have ended, and names a shell that still runs', async () => {
    const desk = await openDesk(services)
    const subscription = await desk.subscribe()
    const said = await desk.ask(event('Stop.background-subagent'))
    expect(said.card.preview).toMatchObject({ kind: 'said', urgency: 'none' })
    const { card } = await desk.ask(event('Stop.background-shell'))
    expect(card.body.subject).toMatchObject({ kind: 'finished', running: ['sleep 12'] })
    expect(await ringsSoFar(desk, subscription)).toEqual([card.id])
  })

  test('a prompt updates the inbox without a ring, and closes what needed the user', async () => {
    const desk = await openDesk(services)
    const subscription = await desk.subscribe()
    const need = await desk.ask(event('Notification.idle_prompt', { notification_type: 'agent_needs_input' }))
    await subscription.nextMessage()
    expect((await desk.ask(event('UserPromptSubmit'))).card.body.subject).toEqual({
      kind: 'working',
      prompt: 'do:bash',
    })
    expect((await waitForEnd(desk.phone, need.card.id)).record.state).toBe('withdrawn')
    expect(await ringsSoFar(desk, subscription)).toEqual([need.card.id])
  })
})

describe.skipIf(missing('tmux'))('at a terminal', () => {
  async function seated(typing) {
    const desk = await openDesk(services)
    await desk.sandbox.nodbell(['config', 'set', 'typing', typing])
    const terminal = await openTerminal(desk.sandbox, 'cat')
    const type = async () => {
      await terminal.walkAway()
      await terminal.press('x', 'Enter')
    }
    return { ...desk, terminal, type, subscription: await desk.subscribe(), env: { CLAUDE_PID: String(terminal.pid) } }
  }

  test('nothing rings while the user types, and what the terminal answers never does', async () => {
    const desk = await seated('2m')
    await desk.type()
    const { hook, card } = await desk.ask(event('PermissionRequest.Bash'), desk.env)
    expect(await ringsSoFar(desk, desk.subscription)).toEqual([])
    await hook.kill('SIGTERM')
    await waitForEnd(desk.phone, card.id)
    expect(rungFor(desk.subscription)).not.toContain(card.id)
  })

  test('a held request rings once the user has gone', async () => {
    const desk = await seated('3s')
    await desk.type()
    const { card } = await desk.ask(event('PermissionRequest.Bash'), desk.env)
    await expect.poll(() => rungFor(desk.subscription)).toEqual([card.id])
  })

  test('an attached terminal with nobody typing rings at once', async () => {
    const desk = await seated('2m')
    await desk.terminal.walkAway()
    const { card } = await desk.ask(event('PermissionRequest.Bash'), desk.env)
    expect(await ringsSoFar(desk, desk.subscription)).toEqual([card.id])
  })

  test('a ring that is held when its conversation ends still shows on the desktop', async () => {
    const desk = await seated('4s')
    const calls = await fakeProgram(desk.sandbox, 'notify-send')
    const env = { ...desk.env, ...onScreen }
    await startHook(desk.sandbox, event('UserPromptSubmit'), env).exited
    await desk.type()
    await startHook(
      desk.sandbox,
      event('SessionStart.startup', { hook_event_name: 'SessionEnd', reason: 'other' }),
      env,
    ).exited
    await waitForCard(desk.phone, ({ preview }) => preview.kind === 'lost')
    await expect.poll(calls).toHaveLength(1)
  })

  test('where there can be no link, a turn that ends soon after the last key still rings', async () => {
    const desk = await seated('4s')
    await writeFile(join(desk.sandbox.nodbellHome, 'links'), '')
    await desk.type()
    const { card } = await desk.ask(event('Stop'), desk.env)
    await expect.poll(() => rungFor(desk.subscription)).toEqual([card.id])
  })

  test("a subagent's prompt that was handed back does not outlast the link and the turn", async () => {
    const desk = await seated('0s')
    await desk.terminal.walkAway()
    const { card } = await desk.ask(event('PermissionRequest.Bash.subagent'), desk.env)
    await desk.type()
    await waitForEnd(desk.phone, card.id)
    const link = linkOf(desk.sandbox)
    process.kill(link, 'SIGKILL')
    await until('the link to die', () => linkOf(desk.sandbox) !== link)
    await startHook(desk.sandbox, event('Stop'), desk.env).exited
    await waitForStatus(desk.phone, ({ state }) => state === 'idle')
  })

  test('a new prompt withdraws a held notice', async () => {
    const desk = await seated('2m')
    await desk.type()
    const { card } = await desk.ask(event('StopFailure'), desk.env)
    await desk.ask(event('UserPromptSubmit'), desk.env)
    await waitForCard(desk.phone, ({ id, record }) => id === card.id && record.state === 'withdrawn')
    expect(await ringsSoFar(desk, desk.subscription)).toEqual([])
  })

  test("a subagent's request waits for a user who is away, and is handed back at their first key, with one ring", async () => {
    const desk = await seated('2m')
    await desk.terminal.walkAway()
    const { hook, card, answer } = await desk.ask(event('PermissionRequest.Bash.subagent'), desk.env)
    await desk.subscription.nextMessage()
    expect(hook.running).toBe(true)
    await desk.type()
    expect(await printed(hook)).toBeUndefined()
    expect((await waitForEnd(desk.phone, card.id)).record.state).toBe('handed_back')
    await expect(answer({ kind: 'allow' })).rejects.toMatchObject({ code: 'request_closed' })
    await startHook(desk.sandbox, event('Notification.permission_prompt'), desk.env).exited
    expect(await ringsSoFar(desk, desk.subscription)).toEqual([card.id])
    await desk.terminal.stop()
    await waitForCard(desk.phone, ({ id, receipt }) => id === card.id && receipt.reason === 'gone')
  })

  test("a subagent's request can be answered from the phone though the user typed just before it", async () => {
    const desk = await seated('2m')
    await desk.type()
    const { hook, answer } = await desk.ask(event('PermissionRequest.Bash.subagent'), desk.env)
    expect(await ringsSoFar(desk, desk.subscription)).toEqual([])
    await answer({ kind: 'allow' })
    expect(await printed(hook)).toEqual({ behavior: 'allow' })
  })
})
