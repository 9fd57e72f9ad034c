import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'
import { after } from '../system/signals.ts'
import { type Banner, type Button, bannerOf, buttonsOf } from './banner.ts'
import type { Desktop, ScreenName } from './desktop.ts'
import { linux } from './linux.ts'
import { macos } from './macos.ts'
import { wsl } from './wsl.ts'

/** One system's way to notify. The signal ends the wait at once, whatever the system is doing. */
export interface Screen {
  /** Resolves to whether it was shown. */
  show(banner: Banner, signal: AbortSignal, env: NodeJS.ProcessEnv): Promise<boolean>
  /** Where there are buttons: shows it until the signal ends it, and resolves to the one that was pressed. */
  offer?(banner: Banner, buttons: Button[], signal: AbortSignal, env: NodeJS.ProcessEnv): Promise<Button | undefined>
}

const SHOW_MS = 1000

export function desktopOn(name: ScreenName, env: NodeJS.ProcessEnv): Desktop {
  const { show, offer }: Screen = { linux, macos, wsl }[name]
  return {
    notify: async (draft, patienceMs = SHOW_MS) =>
      (await show(bannerOf(draft), after(patienceMs, undefined), env).catch(report)) ?? false,
    async ask(draft, signal) {
      if (offer) return (await offer(bannerOf(draft), buttonsOf(draft), signal, env).catch(report))?.decision
      await show(bannerOf(draft), signal, env).catch(report)
      return undefined
    },
  }
}

const report = (error: unknown): undefined => void log(describe(error))
