// The real Codex CLI outside its shared server, where only the hooks and the transcript tell of it.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { sendAnswer } from '#protocol'
import { testSandbox, useServices } from '../hook/desk.ts'
import { escalated, patch, RESETS_AT, saying } from '../rigs/codex.ts'
import { cards, waitForCard, waitForEnd, waitForStatus } from '../rigs/machine.ts'
import { tool } from '../rigs/model.ts'
import { missing } from '../rigs/programs.ts'
import { pressUntil } from '../rigs/typing.ts'
import { codexAtDesk, QUESTIONS } from './desk.ts'

const services = useServices()
const TRUSTED = ['--dangerously-bypass-hook-trust']
const DIALOG = 'Would you like to run'

test('install says to trust the hooks, status lists them, and uninstall leaves nothing', async () => {
  const sandbox = await testSandbox()
  const env = { CODEX_HOME: join(sandbox.home, 'elsewhere') }
  const file = join(env.CODEX_HOME, 'hooks.json')
  expect((await sandbox.nodbell(['install', '--agent', 'codex'], { env })).stdout).toMatch(/trust.*\/hooks/)
  expect((await sandbox.nodbell(['status'], { env })).stdout).toMatch(/Codex CLI.*elsewhere\/hooks\.json/)
  const { hooks } = JSON.parse(readFileSync(file, 'utf8'))
  expect(Object.keys(hooks).filter((event) => event.includes('Tool'))).toEqual(['PreToolUse'])
  expect(hooks.PreToolUse).toMatchObject([{ matcher: '^request_user_input$' }])
  await sandbox.nodbell(['uninstall'], { env })
  expect(existsSync(file)).toBe(false)
})

describe.skipIf(missing('tmux'))('in a terminal', () => {
  test('the phone allows a command and a patch, denies an MCP call with a reason, and hears of the end', async () => {
    const { sandbox, phone, model, codex, card, file } = await codexAtDesk(services)
    await sandbox.nodbell(['config', 'set', 'typing', '0s'])
    mkdirSync(file('sub'))
    writeFileSync(file('a.txt'), 'one\ntwo\n')
    const terminal = await codex.open({ trust: true, args: ['--no-daemon'] })
    const prompt = model.script(
      saying('First a file.', escalated('touch made.txt', { workdir: file('sub'), shell: '/bin/sh' })),
      patch('*** Update File: a.txt', '@@', ' one', '-two', '+2'),
      tool('exec_command', {
        cmd: "cd sub && apply_patch <<'E'\n*** Begin Patch\n*** Add File: k.txt\n+k\n*** End Patch\nE",
      }),
      tool('mcp__shop.look_up', { order: '7' }),
      'That is **all**.',
    )
    await terminal.submit(prompt)

    const command = await card('command')
    expect(command.preview.context).toMatchObject({ agent: 'Codex CLI', project: 'project' })
    expect(command.body).toMatchObject({
      subject: { command: 'touch made.txt', directory: file('sub') },
      extra: { shell: '/bin/sh' },
      flags: ['unsandboxed'],
      takes: ['reason'],
      why: { said: 'First a file.', task: prompt },
    })
    await terminal.waitFor('Asking through nodbell')
    await sendAnswer(phone, command, { kind: 'allow' })

    const edit = await card('file', 'a.txt')
    expect(existsSync(file('sub/made.txt'))).toBe(true)
    expect(edit.body).toMatchObject({
      subject: { action: 'edit', path: file('a.txt'), diff: '@@\n one\n-two\n+2' },
      flags: [],
    })
    await sendAnswer(phone, edit, { kind: 'allow' })

    const elsewhere = await card('file', 'k.txt')
    expect(readFileSync(file('a.txt'), 'utf8')).toBe('one\n2\n')
    expect(elsewhere.body).toMatchObject({
      subject: { path: 'k.txt' },
      flags: ['unreadable'],
      extra: { cmd: expect.stringContaining('cd sub') },
      incomplete: 'old_content',
    })
    await sendAnswer(phone, elsewhere, { kind: 'deny' })

    const mcp = await card('tool')
    expect(mcp.body.subject).toMatchObject({ target: 'shop', arguments: { order: '7' } })
    await sendAnswer(phone, mcp, { kind: 'deny', reason: 'Ask about order 8' })
    await model.waitUntilTold('Ask about order 8')
    expect(model.told()).not.toContain('has shipped')
    expect(existsSync(file('sub/k.txt'))).toBe(false)

    expect((await card('finished')).body.subject).toMatchObject({
      message: 'That is **all**.',
      durationMs: expect.any(Number),
    })
    expect((await card('working')).body.subject).toEqual({ kind: 'working', prompt })

    await terminal.submit(model.script({ status: 429 }))
    expect((await card('failed')).body.subject).toMatchObject({ reason: 'rate_limit', resetsAt: RESETS_AT })
    expect((await waitForStatus(phone, ({ failure }) => failure)).can).not.toContain('say')

    await terminal.submit(model.script(() => new Promise(() => {})))
    await waitForStatus(phone, ({ state }) => state === 'working')
    await terminal.stop()
    await card('lost')
  })

  test('two equal commands with different shells cannot be told apart, so the phone can only deny them', async () => {
    const { sandbox, phone, model, codex, card } = await codexAtDesk(services)
    await sandbox.nodbell(['config', 'set', 'wait-unattended', 'true'])
    const both = [escalated('touch x', { shell: '/bin/sh' }), escalated('touch x')]
    const run = codex.exec(model.script(both), TRUSTED)
    const first = await card('command')
    expect(first.body).toMatchObject({ incomplete: 'arguments', flags: ['unsandboxed'] })
    expect(first.preview.oneTap).toBe(false)
    const second = await waitForCard(phone, ({ id, preview }) => preview.kind === 'command' && id !== first.id)
    for (const asked of [first, second]) await sendAnswer(phone, asked, { kind: 'deny' })
    await run
  })

  test('the terminal gets its prompt back from a key, and every card closes with its prompt', async () => {
    const { phone, model, codex, card, file } = await codexAtDesk(services)
    const terminal = await codex.open({ trust: true, args: ['--no-daemon'] })
    const away = (reply) => () => terminal.walkAway().then(() => reply)
    const next = deferred()
    await terminal.submit(model.script(away(escalated('touch first')), () => next.promise))

    const first = await card('command', 'first')
    expect(first.record.state).toBe('waiting')
    expect(await terminal.screen()).not.toContain(DIALOG)
    await terminal.press('End')
    await terminal.waitFor(DIALOG)
    expect((await waitForEnd(phone, first.id)).receipt).toMatchObject({ state: 'handed_back' })
    await pressUntil(terminal, 'y', (screen) => !screen.includes(DIALOG))
    await waitForCard(phone, ({ id, receipt }) => id === first.id && receipt?.reason === 'terminal')
    expect(existsSync(file('first'))).toBe(true)

    next.resolve(away(escalated('touch second'))())
    const second = await card('command', 'second')
    await terminal.press('Escape')
    await waitForCard(phone, ({ id, receipt }) => id === second.id && receipt?.state === 'withdrawn')
    await waitForStatus(phone, ({ state }) => state === 'idle')
    expect(existsSync(file('second'))).toBe(false)

    await pressUntil(terminal, 'BTab', (screen) => /plan mode/i.test(screen))
    await terminal.submit(
      model.script(tool('request_user_input', { questions: QUESTIONS }), () => new Promise(() => {})),
    )
    const asked = await card('questions', 'Which colour?')
    expect((await waitForEnd(phone, asked.id)).receipt).toMatchObject({ state: 'handed_back' })
    await terminal.waitFor('enter to submit')
    await pressUntil(terminal, 'Enter', (screen) => !screen.includes('enter to submit'))
    await waitForCard(phone, ({ id, receipt }) => id === asked.id && receipt?.reason === 'terminal')
  })
})

function deferred() {
  let resolve
  return { promise: new Promise((given) => (resolve = given)), resolve }
}

describe('codex exec', () => {
  test('is not kept waiting by a request, which arrives as a notice, and its last message is sent before it exits', async () => {
    const { phone, model, codex, card, file } = await codexAtDesk(services)
    await codex.exec(model.script(escalated('touch made.txt'), 'I could not.'), TRUSTED)
    expect((await cards(phone)).map(({ preview }) => preview.text)).toContain('I could not.')
    expect((await card('command')).preview.request).toBe(false)
    expect(existsSync(file('made.txt'))).toBe(false)
    await waitForStatus(phone, ({ state }) => state === 'ended')

    await codex.exec(model.script({ status: 400 }), TRUSTED)
    expect((await cards(phone)).filter(({ preview }) => preview.kind === 'failed')).toHaveLength(1)
  })

  test('with the automatic reviewer, is neither held up nor rung for', async () => {
    const { sandbox, phone, model, codex } = await codexAtDesk(services, 'approvals_reviewer = "auto_review"')
    await sandbox.nodbell(['config', 'set', 'wait-unattended', 'true'])
    await codex.exec(model.script(escalated('touch made.txt'), 'Reviewed.'), TRUSTED)
    expect(model.told()).toMatch(/automatic approval review/i)
    expect((await cards(phone)).map(({ preview }) => preview.kind)).not.toContain('command')
  })

  test('waits for the phone when the user has asked for that', async () => {
    const { sandbox, phone, model, codex, card, file } = await codexAtDesk(services)
    await sandbox.nodbell(['config', 'set', 'wait-unattended', 'true'])
    const run = codex.exec(model.script(escalated('touch made.txt')), TRUSTED)
    await sendAnswer(phone, await card('command'), { kind: 'allow' })
    await run
    expect(existsSync(file('made.txt'))).toBe(true)
  })
})
