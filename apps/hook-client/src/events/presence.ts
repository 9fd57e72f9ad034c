import { statSync } from 'node:fs'
import { api, limits, pause } from '#protocol'
import type { Machine } from '../machine/machine.ts'
import { terminalOf } from '../system/processes.ts'

/** Whether someone is at a terminal. Only recent typing counts: an attached session proves nothing. */
export interface Presence {
  /** When the terminal last took a key, to within the kernel's 8 seconds. Undefined where it cannot be seen. */
  lastKey(): number | undefined
  /** How much longer the last key counts as presence. */
  holdMs(): number
}

export const nobody: Presence = { lastKey: () => undefined, holdMs: () => 0 }

/** Watches the terminals that processes read from, whose access time follows the keys, through SSH and tmux too. */
export function presenceAt(pids: number | number[], typingMs: number): Presence {
  const terminals = [pids].flat().flatMap((pid) => terminalOf(pid) ?? [])
  if (terminals.length === 0) return nobody
  function lastKey(): number | undefined {
    const times = terminals.flatMap((terminal) => statSync(terminal, { throwIfNoEntry: false })?.atimeMs ?? [])
    return times.length > 0 ? Math.max(...times) : undefined
  }
  return {
    lastKey,
    holdMs() {
      const idleMs = Date.now() - (lastKey() ?? 0)
      // A key from the future means that the clock was changed. When unsure, ring.
      return idleMs < -1000 ? 0 : Math.round(Math.min(typingMs, Math.max(0, typingMs - idleMs)))
    },
  }
}

/** Puts off an event's ring for as long as the user keeps typing. Resolves when it rings. */
export async function holdWhileTyping(
  machine: Machine | undefined,
  id: string,
  presence: Presence,
  signal: AbortSignal,
): Promise<void> {
  const latest = Date.now() + limits.holdMs
  let reported = presence.lastKey()
  while (presence.holdMs() > 0 && Date.now() < latest) {
    await pause(Math.min(presence.holdMs(), 500), signal)
    if (presence.lastKey() === reported) continue
    reported = presence.lastKey()
    // If the relay misses this, the phone rings early, which is the safe way to be wrong.
    await machine?.call(api.holdEvent, { id, holdMs: presence.holdMs() }, signal).catch(() => {})
  }
}
