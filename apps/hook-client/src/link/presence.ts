import { statSync } from 'node:fs'
import { terminalOf } from '../system/processes.ts'
import type { Keyboard } from './core/moment.ts'

/** The terminals that these processes read from. */
export const terminalsOf = (pids: number[]): string[] => pids.flatMap((pid) => terminalOf(pid) ?? [])

/**
 * When one of the terminals last received input. The kernel updates that time only every 8 seconds. It works through
 * SSH and tmux too.
 */
export function lastInput(terminals: string[]): number | undefined {
  const times = terminals.flatMap((terminal) => statSync(terminal, { throwIfNoEntry: false })?.atimeMs ?? [])
  return times.length > 0 ? Math.max(...times) : undefined
}

export function keyboardOf(lastKey: number | undefined): Keyboard | undefined {
  if (lastKey === undefined) return undefined
  const idleMs = Date.now() - lastKey
  // A time in the future means that the clock was set back. It is ignored, because the phone should ring when in doubt.
  return { lastKey, idleMs: idleMs < -1000 ? Infinity : Math.max(0, idleMs) }
}
