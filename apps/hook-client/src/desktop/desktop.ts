import type { Decision, Draft } from '#protocol'

/** The notifications of the machine's own screen. Neither method rejects: a failure is logged. */
export interface Desktop {
  /** Resolves to whether it was shown. */
  notify(draft: Draft): Promise<boolean>
  /** Shows a request until the signal ends it. Resolves to a pressed button's decision, or to undefined once none can come. */
  ask(draft: Draft, signal: AbortSignal): Promise<Decision | undefined>
}

/** Undefined on a headless machine. */
export async function findDesktop(): Promise<Desktop | undefined> {
  return undefined
}
