// Typing into a terminal program that drops some keys, such as those that come just after a dialog opens.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Terminal } from './terminal.ts'
import { until } from './until.ts'

export type AgentTerminal = Terminal & {
  /** Types a prompt and sends it. */
  submit(prompt: string): Promise<void>
}

const AGAIN_MS = 1500

/** Presses the key, and again if the screen has not become as wanted after a while. */
export async function pressUntil(terminal: Terminal, key: string, isDone: (screen: string) => boolean): Promise<void> {
  let [pressed, screen] = [-Infinity, '']
  await until(
    () => `${key} to take effect on this screen:\n${screen.trimEnd()}`,
    async () => {
      if (performance.now() - pressed > AGAIN_MS) {
        await terminal.press(key)
        pressed = performance.now()
      }
      screen = await terminal.screen()
      return isDone(screen)
    },
  )
}

export function withSubmit(terminal: Terminal): AgentTerminal {
  return {
    ...terminal,
    async submit(prompt) {
      // As a bracketed paste, or an Enter that follows fast typing would be taken for part of one.
      await terminal.type(`\x1b[200~${prompt}\x1b[201~`)
      await terminal.waitFor(prompt)
      // Gemini CLI takes an Enter just after a paste for a new line, and nothing on screen says when that is over.
      await sleep(200)
      await terminal.press('Enter')
    },
  }
}
