import { type Ending, endingOf, endings } from '../events/endings.ts'
import { isAlive, onTermination } from '../system/signals.ts'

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

  function lookOrFail(): Ending | undefined {
    try {
      return look()
    } catch (error) {
      return endingOf(error)
    }
  }

  function check(): Ending | undefined {
    const ending = signal.aborted ? signal.reason : isAlive(pid) ? lookOrFail() : endings.gone
    if (ending) {
      clearInterval(timer)
      seen.abort(ending)
    }
    return ending
  }
  return { signal, check }
}
