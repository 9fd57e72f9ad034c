// The real Gemini CLI, with the hooks as `nodbell install` leaves them, against the built relay.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { openDesk, useServices } from '../hook/desk.ts'
import { lineOf, readerOf } from '../remote/phone.ts'
import { startGemini } from '../rigs/gemini.ts'
import { cards, waitForCard, waitForEnd, waitForStatus } from '../rigs/machine.ts'
import { startModel, tool } from '../rigs/model.ts'
import { missing } from '../rigs/programs.ts'

const services = useServices()

async function geminiAtDesk() {
  const desk = await openDesk(services)
  const model = await startModel()
  const gemini = await startGemini(desk.sandbox, model)
  onTestFinished(() => Promise.all([gemini.stop(), model.stop()]).then(() => {}))
  const comments = '{\n  // Mine\n  "hooks": {\n    // "BeforeTool": []\n  },'
  const settings = readFileSync(gemini.settingsFile, 'utf8').replace('{', comments)
  writeFileSync(gemini.settingsFile, settings)
  expect((await desk.sandbox.nodbell(['install', '--agent', 'gemini'])).stderr).toBe('')
  const card = (kind, text = '') =>
    waitForCard(desk.phone, ({ preview }) => preview.kind === kind && preview.text.includes(text))
  return { ...desk, model, gemini, settings, card, file: (name) => join(desk.sandbox.project, name) }
}

test('settings with comments get the hooks, gemini -p rings when it ends, and uninstall restores every byte', async () => {
  const { sandbox, phone, model, gemini, settings } = await geminiAtDesk()
  const installed = readFileSync(gemini.settingsFile, 'utf8')
  expect(installed).toMatch(/\/\/ Mine.*\/\/ "BeforeTool": \[\]/s)
  expect(installed.match(/^ *"\w*(Tool|Model)\w*": \[/gm)).toBeNull()
  expect((await sandbox.nodbell(['doctor'])).stdout).toMatch(/✓ hooks .*\.gemini\/settings\.json/)
  expect((await sandbox.nodbell(['status'])).stdout).toMatch(/Gemini CLI.*\.gemini\/settings\.json/)

  expect(await gemini.print(model.script('That is all.'))).toMatchObject({ code: 0, stdout: 'That is all.\n' })
  const finished = (await cards(phone)).find(({ preview }) => preview.kind === 'finished')
  expect(finished?.preview).toMatchObject({
    text: 'That is all.',
    context: { agent: 'Gemini CLI', project: 'project' },
  })

  await sandbox.nodbell(['uninstall'])
  expect(readFileSync(gemini.settingsFile, 'utf8')).toBe(settings)
})

describe.skipIf(missing('tmux'))('in a terminal', () => {
  test('each prompt rings with what it asks, says to answer in the terminal, and closes when it is answered', async () => {
    const { phone, model, gemini, card, file } = await geminiAtDesk()
    writeFileSync(file('a.txt'), 'one\ntwo\n')
    const terminal = await gemini.open()
    const opened = await waitForStatus(phone, ({ state }) => state === 'idle')
    expect(opened.can).not.toContain('say')
    const reader = readerOf(phone, opened)
    const feed = await reader.watch()
    const command = 'until [ -e go ]; do sleep 0.1; done'
    const options = [
      { label: 'Red', description: 'Warm' },
      { label: 'Blue', description: 'Cool' },
    ]
    const prompt = model.script(
      tool('run_shell_command', { command, description: 'Wait for a file' }),
      [
        tool('replace', { file_path: 'a.txt', old_string: 'two', new_string: '2', instruction: 'Use a digit' }),
        tool('write_file', { file_path: 'new.txt', content: 'hello\n' }),
      ],
      tool('mcp_shop_look_up', { order: '7' }),
      tool('ask_user', { questions: [{ question: 'Which colour?', header: 'Colour', type: 'choice', options }] }),
      'That is all.',
    )
    await terminal.submit(prompt)

    async function answer(kind, text, dialog, key = 'Enter') {
      const asked = await card(kind, text)
      expect(asked.preview).toMatchObject({ urgency: 'high', oneTap: false })
      expect((await waitForEnd(phone, asked.id)).receipt).toMatchObject({ state: 'handed_back' })
      await terminal.waitFor(dialog)
      await terminal.press(key)
      await waitForCard(phone, ({ id, receipt }) => id === asked.id && receipt?.reason === 'terminal')
      expect(asked.body.why).toEqual({ task: expect.stringContaining('Do task') })
      return asked.body.subject
    }

    // Its card closes while the command still runs, and the first file's while the second is still to be answered.
    expect(await answer('command', '', 'Allow execution')).toMatchObject({ command, description: 'Wait for a file' })
    writeFileSync(file('go'), '')
    expect(await answer('file', 'a.txt', 'Apply this change')).toMatchObject({
      action: 'edit',
      diff: '@@ -1,2 +1,2 @@\n one\n-two\n+2',
    })
    expect(await answer('file', 'new.txt', /hello.*Apply this change/s)).toMatchObject({
      action: 'create',
      path: file('new.txt'),
    })
    expect(await answer('tool', '', 'MCP tool')).toMatchObject({ target: 'shop', arguments: { order: '7' } })
    expect(await answer('questions', '', 'Blue')).toMatchObject({ questions: [{ question: 'Which colour?', options }] })
    expect((await card('finished')).body.subject).toMatchObject({
      message: 'That is all.',
      durationMs: expect.any(Number),
    })
    expect((await card('working')).body.subject).toEqual({ kind: 'working', prompt })
    await feed.waitFor(({ kind }) => kind === 'text')
    expect(feed.entries().map(lineOf)).toEqual([
      `prompt: ${prompt}`,
      `run_shell_command ${command} (done)`,
      'replace a.txt (done)',
      'write_file new.txt (done)',
      'mcp_shop_look_up 7 (done)',
      'ask_user Which colour? (done)',
      'text: That is all.',
    ])
    const lookUp = await reader.ask({ kind: 'detail', entry: feed.entries()[4].id })
    expect(lookUp.result).toContain('Order 7 has shipped')

    await terminal.waitFor('Type your message')
    await terminal.submit(model.script({ status: 400 }))
    await card('failed', 'The script says to fail')

    await terminal.waitFor('Type your message')
    await terminal.submit(model.script(tool('run_shell_command', { command: 'touch refused' })))
    await answer('command', 'refused', 'Allow execution', 'Escape')
    expect(existsSync(file('refused'))).toBe(false)
    await waitForStatus(phone, ({ state }) => state === 'idle')

    async function beginEndlessTurn() {
      await terminal.waitFor('Type your message')
      const endless = model.script(() => new Promise(() => {}))
      await terminal.submit(endless)
      await model.waitUntilTold(endless)
      await waitForStatus(phone, ({ state }) => state === 'working')
    }
    await beginEndlessTurn()
    await terminal.press('Escape')
    await waitForStatus(phone, ({ state }) => state === 'idle')

    await terminal.submit('/clear')
    await waitForStatus(
      phone,
      ({ conversation, state, next }) => conversation === opened.conversation && state === 'ended' && next,
    )
    const threads = (await cards(phone))
      .filter(({ preview }) => preview.context.agent)
      .map(({ preview }) => preview.thread)
    expect(new Set(threads).size).toBe(1)

    await beginEndlessTurn()
    await terminal.stop()
    await card('lost')
  })
})
