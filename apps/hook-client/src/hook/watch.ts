import type { Ending } from '../events/queue.ts'
import { onTermination } from '../events/signals.ts'

export const endings = {
  terminal: { state: 'withdrawn', reason: 'terminal' },
  gone: { state: 'withdrawn', reason: 'gone' },
  movedOn: { state: 'withdrawn', reason: 'moved_on' },
  changed: { state: 'withdrawn', reason: 'changed' },
  steppedAside: { state: 'handed_back', reason: 'stepped_aside' },
  timedOut: { state: 'expired', reason: 'timed_out' },
  expired: { state: 'expired' },
} as const satisfies Record<string, Ending>

export function isEnding(reason: unknown): reason is Ending {
  return Object.values<unknown>(endings).includes(reason)
}

export interface Watch {
  /** Aborts with an `Ending` when the hook has no reason left to wait. */
  signal: AbortSignal
  /** Looks now, and returns the ending if there is one. */
  check(): Ending | undefined
}

const EVERY_MS = 200

/** Keeps looking at the agent's process, and at whatever `look` sees. `terminated` is what SIGTERM means here. */
export function watch(pid: number, terminated: Ending, look: () => Ending | undefined): Watch {
  const seen = new AbortController()
  const signal = AbortSignal.any([seen.signal, onTermination(terminated)])
  const timer = setInterval(check, EVERY_MS).unref()

  function check(): Ending | undefined {
    const ending = signal.aborted ? signal.reason : isAlive(pid) ? look() : endings.gone
    if (ending) {
      clearInterval(timer)
      seen.abort(ending)
    }
    return ending
  }
  return { signal, check }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}
