import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { api, limits, sendAnswer } from '#protocol'
import { cards, linkOf, startHook, waitForCard, waitForEnd } from '../rigs/machine.ts'
import { addMember } from '../rigs/members.ts'
import { payload } from '../rigs/payloads.ts'
import { openDesk, printed, useServices } from './desk.ts'

const services = useServices()
const bash = (changes) => payload('PermissionRequest.Bash', changes)
const allow = { behavior: 'allow' }
const crashRelay = () => services.relay.kill('SIGKILL').then(() => services.relay.restart())

/** A transcript in which the agent has just made the call of `bash()`. */
function transcriptIn({ dir }, name = 'transcript.jsonl') {
  const path = join(dir, name)
  const add = (row) => appendFileSync(path, `${JSON.stringify(row)}\n`)
  add({
    type: 'assistant',
    message: { content: [{ type: 'tool_use', id: 'call', name: 'Bash', input: bash().tool_input }] },
  })
  return { path, add }
}

describe('an answer from the phone', () => {
  test('is printed, and receipted with its own hash', async () => {
    const { ask, phone } = await openDesk(services)
    const { hook, card, answer } = await ask(bash())
    expect(card.preview).toMatchObject({
      kind: 'command',
      text: 'touch made.txt',
      urgency: 'high',
      oneTap: true,
      context: { project: 'project' },
    })
    await answer({ kind: 'allow' })
    expect(await printed(hook)).toEqual(allow)
    expect((await waitForEnd(phone, card.id)).receipt).toMatchObject({ state: 'delivered', answer: expect.any(String) })
  })

  test('does nothing to an identical command that waits beside it', async () => {
    const { ask } = await openDesk(services)
    const [first, second] = [await ask(bash()), await ask(bash())]
    await first.answer({ kind: 'allow' })
    expect(await printed(first.hook)).toEqual(allow)
    await second.answer({ kind: 'deny', reason: 'Once is enough' })
    expect(await printed(second.hook)).toEqual({ behavior: 'deny', message: 'Once is enough' })
  })

  test('arrives once when the relay restarts between the tap and the poll', async () => {
    const { ask, phone, sandbox } = await openDesk(services)
    const { hook, card, answer } = await ask(bash())
    const link = linkOf(sandbox)
    process.kill(link, 'SIGSTOP')
    await crashRelay()
    await answer({ kind: 'allow' })
    await crashRelay()
    // By now the hook may have replaced it.
    if (linkOf(sandbox) === link) process.kill(link, 'SIGCONT')
    expect(await printed(hook)).toEqual(allow)
    expect((await waitForEnd(phone, card.id)).record.state).toBe('delivered')
  })

  test('can come from a device that joined while the request waited', async () => {
    const { ask, phone } = await openDesk(services)
    const { hook, card } = await ask(bash())
    const tablet = await addMember(phone, 'device')
    await sendAnswer(tablet, await waitForCard(tablet, ({ id }) => id === card.id), { kind: 'allow' })
    expect(await printed(hook)).toEqual(allow)
    expect(await cards(tablet)).toHaveLength(1)
  })

  test('is refused if the request does not offer it, and the request waits on', async () => {
    const { ask, phone } = await openDesk(services)
    const { hook, card, answer } = await ask(bash())
    await answer({ kind: 'allow', rules: [9] })
    await waitForCard(phone, ({ id, receipt }) => id === card.id && receipt?.reason === 'unfit_answer')
    await answer({ kind: 'deny' })
    expect(await printed(hook)).toMatchObject({ behavior: 'deny' })
  })

  test('stops the agent only while the prompt is seen to be open', async () => {
    const { ask, phone, sandbox } = await openDesk(services)
    const seen = await ask(bash({ transcript_path: transcriptIn(sandbox).path }))
    const unseen = await ask(bash())
    for (const { answer } of [seen, unseen]) await answer({ kind: 'deny', reason: 'No', stop: true })
    expect(await printed(seen.hook)).toEqual({ behavior: 'deny', message: 'No', interrupt: true })
    expect(await printed(unseen.hook)).toEqual({ behavior: 'deny', message: 'No' })
    expect((await waitForEnd(phone, unseen.card.id)).receipt).toMatchObject({
      state: 'delivered',
      reason: 'not_stopped',
    })
  })

  test('stops the agent though it came before the agent had written its call down', async () => {
    const { ask, phone, sandbox } = await openDesk(services)
    const { hook, card, answer } = await ask(bash({ transcript_path: join(sandbox.dir, 'transcript.jsonl') }))
    await answer({ kind: 'deny', stop: true })
    await waitForCard(phone, ({ id, record }) => id === card.id && record.state !== 'waiting')
    transcriptIn(sandbox)
    expect(await printed(hook)).toMatchObject({ interrupt: true })
  })

  test('is not printed when the terminal approved a moment before', async () => {
    const { ask, sandbox, phone } = await openDesk(services)
    const transcript = transcriptIn(sandbox)
    const { hook, card, answer } = await ask(bash({ transcript_path: transcript.path }))
    await answer({ kind: 'allow', rules: [9] })
    await waitForCard(phone, ({ receipt }) => receipt?.state === 'waiting')
    const link = linkOf(sandbox)
    process.kill(link, 'SIGSTOP')
    transcript.add({ type: 'call-started', toolUseId: 'call' })
    await answer({ kind: 'deny', stop: true })
    process.kill(link, 'SIGCONT')
    expect(await printed(hook)).toBeUndefined()
    expect((await waitForEnd(phone, card.id)).receipt.state).toBe('withdrawn')
    await expect(answer({ kind: 'allow' })).rejects.toMatchObject({ code: 'request_closed' })
  })

  test('does not approve a plan whose file has changed, which is asked again', async () => {
    const { ask, sandbox, phone } = await openDesk(services)
    const planFilePath = join(sandbox.dir, 'plan.md')
    writeFileSync(planFilePath, 'Add a table')
    const { hook, card } = await ask(
      payload('PermissionRequest.ExitPlanMode', { tool_input: { plan: 'Add a table', planFilePath } }),
    )
    writeFileSync(planFilePath, 'Drop a table')
    expect((await waitForEnd(phone, card.id)).receipt).toMatchObject({ state: 'withdrawn', reason: 'changed' })
    await sendAnswer(phone, await waitForCard(phone, ({ preview }) => preview.text === 'Drop a table'), {
      kind: 'allow',
    })
    expect(await printed(hook)).toEqual({ behavior: 'allow', updatedInput: { plan: 'Drop a table', planFilePath } })
  })

  test('is asked for again with no more of the transcript than the settings allow', async () => {
    const { ask, sandbox, phone } = await openDesk(services)
    await sandbox.nodbell(['config', 'set', 'feed', 'off'])
    const [planFilePath, transcript_path] = [join(sandbox.dir, 'plan.md'), join(sandbox.dir, 'transcript.jsonl')]
    const content = [
      { type: 'text', text: 'hunter2' },
      { type: 'tool_use', id: 'call', name: 'ExitPlanMode', input: {} },
    ]
    writeFileSync(transcript_path, `${JSON.stringify({ type: 'assistant', message: { content } })}\n`)
    const tool_input = { plan: 'Add a table', planFilePath }
    await ask(payload('PermissionRequest.ExitPlanMode', { tool_input, transcript_path }))
    writeFileSync(planFilePath, 'Drop a table')
    const { body } = await waitForCard(phone, ({ preview }) => preview.text === 'Drop a table')
    expect([body.entry, body.why]).toEqual(['call', undefined])
  })

  test("is not held up by a FIFO in place of the project's branch", async () => {
    const { ask, sandbox } = await openDesk(services)
    await sandbox.start('sh', ['-c', 'mkdir -p "$0/.git" && mkfifo "$0/.git/HEAD"', sandbox.dir]).exited
    const { hook, answer } = await ask(payload('PermissionRequest.Bash', { cwd: sandbox.dir }))
    await answer({ kind: 'allow' })
    expect(await printed(hook)).toEqual({ behavior: 'allow' })
  })
})

describe('with no answer', () => {
  test.each([
    ['SIGTERM', true],
    ['SIGKILL', true],
    ['SIGTERM', false],
  ])('a hook that gets %s has its card closed, with no claim about who answered (thin: %s)', async (signal, thin) => {
    const { ask, phone } = await openDesk(services, { thin })
    const { hook, card } = await ask(bash())
    expect((await hook.kill(signal)).stdout).toBe('')
    expect((await waitForEnd(phone, card.id)).receipt).toMatchObject({ state: 'withdrawn', reason: 'unknown' })
  })

  test('a card whose hook has timed out points to the prompt that is still there, and closes with a No', async () => {
    const { ask, phone, sandbox } = await openDesk(services)
    const transcript = transcriptIn(sandbox)
    const { hook, card } = await ask(bash({ transcript_path: transcript.path }))
    await hook.kill('SIGTERM')
    expect((await waitForEnd(phone, card.id)).record.state).toBe('handed_back')
    const refusal = { type: 'tool_result', tool_use_id: 'call', content: "The user doesn't want to proceed" }
    transcript.add({ type: 'user', message: { content: [refusal] } })
    await waitForCard(phone, ({ id, receipt }) => id === card.id && receipt.reason === 'terminal')
  })

  test("a subagent's card closes when another hook has let its call run before the first look", async () => {
    const { ask, phone, sandbox } = await openDesk(services)
    mkdirSync(join(sandbox.dir, 'main/subagents'), { recursive: true })
    const transcript = transcriptIn(sandbox, 'main/subagents/agent-one.jsonl')
    transcript.add({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 'call' }] } })
    const { hook, card } = await ask(bash({ agent_id: 'one', transcript_path: join(sandbox.dir, 'main.jsonl') }))
    expect(await printed(hook)).toBeUndefined()
    expect((await waitForEnd(phone, card.id)).record.state).toBe('withdrawn')
  })

  test('the card is withdrawn when the agent is killed', async () => {
    const { ask, phone, sandbox } = await openDesk(services)
    const agent = sandbox.start('cat')
    const { hook, card } = await ask(bash(), { CLAUDE_PID: String(agent.pid) })
    await agent.kill('SIGKILL')
    expect(await printed(hook)).toBeUndefined()
    expect((await waitForEnd(phone, card.id)).receipt).toMatchObject({ state: 'withdrawn', reason: 'gone' })
  })

  test('a time-out that the user set denies and says so, even with no pairing', async () => {
    const { ask, phone, sandbox } = await openDesk(services)
    await sandbox.nodbell(['config', 'set', 'deny-after', '2s'])
    const { hook, card } = await ask(bash())
    const denial = { behavior: 'deny', message: expect.stringContaining('timed out') }
    expect(await printed(hook)).toEqual(denial)
    expect((await waitForEnd(phone, card.id)).receipt).toMatchObject({ state: 'expired', reason: 'timed_out' })
    await sandbox.nodbell(['unpair'])
    expect(await printed(startHook(sandbox, bash()))).toEqual(denial)
  })

  test.each([
    ['its event is deleted', ({ phone }, id) => phone.call(api.deleteEvent, { id }), 'deleted in the app'],
    [
      'its machine is removed',
      ({ phone, machine }) => phone.append({ op: 'remove', member: machine }),
      'was removed from the account',
    ],
  ])('the hook ends in silence when %s', async (_, act, cause) => {
    const desk = await openDesk(services)
    const { hook, card } = await desk.ask(bash())
    await act(desk, card.id)
    expect(await printed(hook)).toBeUndefined()
    expect((await desk.sandbox.nodbell(['log'])).stdout).toContain(cause)
  })

  test('an unattended agent rings and goes on, unless the user has it wait', async () => {
    const { ask, sandbox } = await openDesk(services)
    const unattended = { CLAUDE_CODE_SESSION_ATTENDED: '0' }
    const first = await ask(bash(), unattended)
    expect(first.card.preview).toMatchObject({ request: false, urgency: 'normal' })
    expect(await printed(first.hook)).toBeUndefined()
    await sandbox.nodbell(['config', 'set', 'wait-unattended', 'on'])
    const second = await ask(bash(), unattended)
    await second.answer({ kind: 'allow' })
    expect(await printed(second.hook)).toEqual(allow)
  })
})

test('a request past the body limit rings, and can only be denied', async () => {
  const { ask } = await openDesk(services)
  const tool_input = { file_path: '/home/user/project/big.txt', content: 'x'.repeat(limits.bodyBytes) }
  const { hook, card, answer } = await ask(payload('PermissionRequest.Write', { tool_input }))
  expect(card.body.subject).toMatchObject({ kind: 'oversized', tool: '/home/user/project/big.txt' })
  await answer({ kind: 'deny', reason: 'Too big' })
  expect(await printed(hook)).toEqual({ behavior: 'deny', message: 'Too big' })
})

test('a card names the branch, in a linked worktree too', async () => {
  const { ask, sandbox } = await openDesk(services)
  mkdirSync(join(sandbox.dir, 'git'))
  writeFileSync(join(sandbox.dir, 'git/HEAD'), 'ref: refs/heads/fix/login\n')
  writeFileSync(join(sandbox.project, '.git'), 'gitdir: ../git\n')
  expect((await ask(bash({ cwd: sandbox.project }))).card.preview.context.branch).toBe('fix/login')
})

test("an unattended agent's request past the body limit rings too", async () => {
  const { ask } = await openDesk(services)
  const tool_input = { file_path: '/home/user/project/big.txt', content: 'x'.repeat(limits.bodyBytes) }
  const { card } = await ask(payload('PermissionRequest.Write', { tool_input }), { CLAUDE_CODE_SESSION_ATTENDED: '0' })
  expect(card.body.subject.kind).toBe('oversized')
})
