import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { escalated, startCodex } from '../rigs/codex.ts'
import { bash } from '../rigs/model.ts'
import { missing } from '../rigs/programs.ts'
import { useScene } from './scene.ts'

describe.skipIf(missing('chromium', 'tmux', 'postgres'))(
  'with the app on one replica and the machine on another',
  () => {
    const scene = useScene({ replicated: true })
    const shows = (text) => scene.app.page.locator('.chat-rows').getByText(text).first().waitFor()

    async function say(text) {
      await scene.app.page.getByRole('textbox', { name: 'Message' }).fill(text)
      await scene.app.tap('Send')
    }

    async function watchWriteAndAllow(terminal, project, run) {
      const prompt = scene.model.script('Ready.')
      await scene.app.go()
      await terminal.submit(prompt)
      await scene.app.page.getByRole('link', { name: prompt }).first().click()
      await shows('Ready.')
      await say(scene.model.script(run('touch made.txt'), 'I made the file.'))
      await scene.app.tap('Allow', scene.card('touch made.txt'))
      await shows('I made the file.')
      expect(existsSync(join(project, 'made.txt'))).toBe(true)
    }

    async function stop(terminal) {
      const prompt = scene.model.script(() => new Promise(() => {}))
      await say(prompt)
      await scene.model.waitUntilTold(prompt)
      await scene.app.tap('Stop')
      await scene.app.page.getByRole('main').locator('.state').getByText('Idle').waitFor()
      await terminal.waitForGone(/esc to interrupt/i)
    }

    test('Claude Code is watched, written to, allowed and stopped', async () => {
      const terminal = await scene.open()
      await watchWriteAndAllow(terminal, terminal.project, bash)
      await stop(terminal)
    })

    test('so is Codex', async () => {
      const codex = await startCodex(scene.sandbox, scene.model)
      onTestFinished(codex.stop)
      await scene.sandbox.nodbell(['install', '--agent', 'codex'])
      const terminal = await codex.open({ trust: true })
      await watchWriteAndAllow(terminal, scene.sandbox.project, escalated)
      await stop(terminal)
    })

    test('without the mod, Claude Code is watched, written to and allowed', async () => {
      await scene.sandbox.nodbell(['config', 'set', 'mod', 'off'])
      const terminal = await scene.open()
      await watchWriteAndAllow(terminal, terminal.project, bash)
    })
  },
)
