import { isTransient, SECOND } from '#protocol'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'
import { steadyNow } from './clock.ts'

/** Whether the relay can be reached, as the link's calls have found. */
export interface Health {
  /** Tracks a call that should return quickly, so that a slow one counts as an outage too. */
  during<T>(call: Promise<T>): Promise<T>
  succeed(): void
  fail(error: unknown): void
  /** How long the relay has been out of reach, or zero. */
  outageMs(): number
  /** Why the last call failed, if it did. */
  error(): unknown
  /** Adds a listener for permanent failures, such as the machine's removal from the account. */
  onRefusal(listener: (error: unknown) => void): void
}

/** No call over a working network takes this long to be answered. */
const SLOW_MS = 3 * SECOND

export function createHealth(): Health {
  const listeners: ((error: unknown) => void)[] = []
  let failure: { error: unknown; since: number } | undefined
  let callingSince: number | undefined

  const health: Health = {
    async during(call) {
      callingSince ??= steadyNow()
      const result = await call
      callingSince = undefined
      health.succeed()
      return result
    },
    succeed() {
      failure = undefined
    },
    fail(error) {
      if (describe(failure?.error) !== describe(error)) log(describe(error))
      failure = { error, since: failure?.since ?? callingSince ?? steadyNow() }
      callingSince = undefined
      if (!isTransient(error)) for (const listener of listeners) listener(error)
    },
    outageMs: () =>
      Math.max(0, steadyNow() - Math.min(failure?.since ?? Infinity, (callingSince ?? Infinity) + SLOW_MS)),
    error: () => failure?.error,
    onRefusal: (listener) => void listeners.push(listener),
  }
  return health
}
