import { setTimeout as sleep } from 'node:timers/promises'

type Falsy = false | 0 | '' | null | undefined

/**
 * Resolves to the first truthy result of `check`. `what` finishes the sentence "Timed out waiting for";
 * as a function it can describe the state at that moment. An error from `check` ends the wait at once.
 */
export async function until<T>(
  what: string | (() => string),
  check: () => T | Falsy | Promise<T | Falsy>,
  timeout = 60_000,
): Promise<T> {
  const deadline = performance.now() + timeout
  for (;;) {
    const started = performance.now()
    const result = await check()
    if (result) return result
    if (performance.now() > deadline)
      throw new Error(`Timed out waiting for ${typeof what === 'string' ? what : what()}`)
    // A check that costs much is made less often, so that waiting leaves the processor to what is waited for.
    await sleep(Math.min(20 + 15 * (performance.now() - started), 250))
  }
}

/** The part of `text` that matches, if any does. */
export function match(text: string, wanted: string | RegExp): string | undefined {
  if (typeof wanted === 'string') return text.includes(wanted) ? wanted : undefined
  return text.match(wanted)?.[0]
}
