import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { escalated, saying, startCodex } from '../rigs/codex.ts'
import { missing } from '../rigs/programs.ts'
import { pressUntil } from '../rigs/typing.ts'
import { useScene } from '../story/scene.ts'

describe.skipIf(missing('chromium', 'tmux'))('with the real Codex CLI and a real browser', () => {
  const scene = useScene()

  test('a plan is approved, a command allowed, the turn stopped and a message sent, all from the app', async () => {
    const { app, sandbox, model } = scene
    const codex = await startCodex(sandbox, model)
    onTestFinished(codex.stop)
    await sandbox.nodbell(['install', '--agent', 'codex'])
    const terminal = await codex.open({ trust: true })
    await pressUntil(terminal, 'BTab', (screen) => /plan mode/i.test(screen))
    const work = saying('First the file.', escalated('touch made.txt'))
    const prompt = model.script('<proposed_plan>\nMake a file.\n</proposed_plan>', work, () => new Promise(() => {}))
    await terminal.submit(prompt)

    await terminal.waitFor('Implement this plan?')
    await app.press('Make a file.', 'Approve')
    await app.press('touch made.txt', 'Allow')
    await expect.poll(() => existsSync(join(sandbox.project, 'made.txt'))).toBe(true)
    await terminal.waitFor('Implement this plan?')
    await terminal.press('Escape')
    await terminal.waitFor('esc to interrupt')

    await app.page.getByRole('link', { name: prompt }).first().click()
    await app.tap('Stop')
    await terminal.waitFor(/interrupted/i)
    await app.page.getByRole('textbox', { name: 'Message' }).fill(model.script('Nothing is left.'))
    await app.tap('Send')
    await app.page.getByText('Nothing is left.').first().waitFor()
    await terminal.waitFor('Nothing is left.')
  })
})
