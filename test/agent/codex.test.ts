// The real Codex CLI, with the hooks as `nodbell install` leaves them, against the built relay.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { sendAnswer } from '#protocol'
import { openDesk, testSandbox, useServices } from '../hook/desk.ts'
import { escalated, patch, startCodex } from '../rigs/codex.ts'
import { cards, waitForCard, waitForEnd } from '../rigs/machine.ts'
import { startModel, tool } from '../rigs/model.ts'
import { missing } from '../rigs/programs.ts'
import { pressUntil } from '../rigs/typing.ts'

const services = useServices()
const TRUSTED = ['--dangerously-bypass-hook-trust']
const DIALOG = 'Would you like to run'

async function codexAtDesk() {
  const desk = await openDesk(services)
  const model = await startModel()
  const codex = await startCodex(desk.sandbox, model)
  onTestFinished(() => Promise.all([codex.stop(), model.stop()]).then(() => {}))
  await desk.sandbox.nodbell(['install', '--agent', 'codex'])
  const card = (kind, text = '') =>
    waitForCard(desk.phone, ({ preview }) => preview.kind === kind && preview.text.includes(text))
  return { ...desk, model, codex, card, file: (name) => join(desk.sandbox.project, name) }
}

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
    const { sandbox, phone, model, codex, card, file } = await codexAtDesk()
    await sandbox.nodbell(['config', 'set', 'typing', '0s'])
    mkdirSync(file('sub'))
    writeFileSync(file('a.txt'), 'one\ntwo\n')
    const terminal = await codex.open({ trust: true, args: ['--no-daemon'] })
    const prompt = model.script(
      escalated('touch made.txt', { workdir: file('sub'), shell: '/bin/sh' }),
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
      takes: ['reason'],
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
  })

  test('on the shared server, the terminal gets its prompt back from a key, and every card closes with its prompt', async () => {
    const { phone, model, codex, card, file } = await codexAtDesk()
    const terminal = await codex.open({ trust: true })
    const away = (reply) => () => terminal.walkAway().then(() => reply)
    const next = deferred()
    await terminal.submit(
      model.script(away(escalated('touch first')), () => next.promise, away(escalated('touch third'))),
    )

    const first = await card('command', 'first')
    expect(first.record.state).toBe('waiting')
    expect(await terminal.screen()).not.toContain(DIALOG)
    await terminal.press('End')
    await terminal.waitFor(DIALOG)
    expect((await waitForEnd(phone, first.id)).receipt).toMatchObject({ state: 'handed_back' })
    await pressUntil(terminal, 'y', (screen) => !screen.includes(DIALOG))
    await waitForCard(phone, ({ id, receipt }) => id === first.id && receipt?.reason === 'terminal')
    expect(existsSync(file('first'))).toBe(true)

    // The user has just typed, so this one is never hidden.
    next.resolve(escalated('touch second'))
    await terminal.waitFor(/Would you like to run.*touch second/s)
    await pressUntil(terminal, 'y', () => existsSync(file('second')))

    const third = await card('command', 'third')
    await terminal.press('Escape')
    await waitForCard(phone, ({ id, receipt }) => id === third.id && receipt?.state === 'withdrawn')
    await card('ended')
    expect(existsSync(file('third'))).toBe(false)

    const questions = [
      {
        id: 'colour',
        header: 'Colour',
        question: 'Which colour?',
        options: [
          { label: 'Red', description: 'Warm' },
          { label: 'Blue', description: 'Cool' },
        ],
      },
    ]
    await pressUntil(terminal, 'BTab', (screen) => /plan mode/i.test(screen))
    await terminal.submit(model.script(tool('request_user_input', { questions }), () => new Promise(() => {})))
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
    const { phone, model, codex, card, file } = await codexAtDesk()
    await codex.exec(model.script(escalated('touch made.txt'), 'I could not.'), TRUSTED)
    expect((await cards(phone)).map(({ preview }) => preview.text)).toContain('I could not.')
    expect((await card('command')).preview.request).toBe(false)
    expect(existsSync(file('made.txt'))).toBe(false)
  })

  test('waits for the phone when the user has asked for that', async () => {
    const { sandbox, phone, model, codex, card, file } = await codexAtDesk()
    await sandbox.nodbell(['config', 'set', 'wait-unattended', 'true'])
    const run = codex.exec(model.script(escalated('touch made.txt')), TRUSTED)
    await sendAnswer(phone, await card('command'), { kind: 'allow' })
    await run
    expect(existsSync(file('made.txt'))).toBe(true)
  })
})
