// The whole product for one test file: the built relay, the app in a browser, and the real agent on a paired machine.
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import type { Locator } from 'playwright-core'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { useServices } from '../hook/desk.ts'
import { type App, openInvite } from '../rigs/app.ts'
import { type Chromium, startChromium } from '../rigs/chromium.ts'
import { type Claude, type ClaudeOptions, type ClaudeTerminal, claudeIn } from '../rigs/claude.ts'
import { pairInApp } from '../rigs/machine.ts'
import { type Model, startModel } from '../rigs/model.ts'
import { quickPush } from '../rigs/quick-push.ts'
import { createSandbox, type Sandbox } from '../rigs/sandbox.ts'

export type Scene = {
  browser: Chromium
  app: App
  sandbox: Sandbox
  model: Model
  claude: Claude
  /** Plain `claude` in a project of its own, closed when the test ends. */
  open(options?: ClaudeOptions): Promise<ClaudeTerminal & { project: string }>
  /** The cards with this text, in this status. */
  card(text: string | RegExp, status?: string): Locator
  /** What the phone's notifications say now. */
  rings(): Promise<string[]>
}

/** With `replicated`, the app talks to one replica of the relay, and the machine to another. */
export function useScene(options?: { replicated: boolean }): Scene {
  const services = useServices(options)
  const scene = {
    async open(options) {
      const project = mkdtempSync(join(scene.sandbox.dir, 'shop-'))
      const terminal = await scene.claude.open({ ...options, cwd: project })
      onTestFinished(async ({ task }) => {
        if (task.result?.state === 'fail') {
          const log = (await scene.sandbox.nodbell(['log'])).stdout
          console.log([(await terminal.screen()).trim(), await scene.app.page.innerText('body'), log].join('\n----\n'))
        }
        await terminal.stop()
      })
      await scene.app.go()
      await scene.app.putAway()
      return { ...terminal, project }
    },
    card: (text, status = 'waiting') => scene.app.card(text).and(scene.app.page.locator(`[data-status="${status}"]`)),
    rings: async () =>
      (await scene.browser.notifications(scene.app.page)).map(({ title, body }) => `${title}: ${body}`),
  } as Scene

  beforeAll(async () => {
    const push = quickPush(services.push)
    ;[scene.browser, scene.sandbox, scene.model] = await Promise.all([
      startChromium({ push }),
      createSandbox(),
      startModel(),
    ])
    scene.claude = claudeIn(scene.sandbox, scene.model)
    scene.app = await openInvite(scene.browser, services.relay.origin, services.relay.invite)
    await scene.app.turnOnNotifications()
    await pairInApp(scene.sandbox, scene.app, (services.replica ?? services.relay).origin)
    // The tests type their prompt and mean to have walked away. Holding rings for a typist has tests of its own.
    await scene.sandbox.nodbell(['config', 'set', 'typing', '0s'])
  })
  afterAll(() => Promise.all([scene.browser.stop(), scene.sandbox.stop(), scene.model.stop()]))
  return scene
}
