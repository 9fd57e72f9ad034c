/** Aborts with this reason after a time, and keeps no process alive until then. */
export function after(ms: number, reason: unknown): AbortSignal {
  const controller = new AbortController()
  // Past 2^31 ms, which is 24 days, a timer would fire at once.
  if (ms < 2 ** 31) setTimeout(() => controller.abort(reason), ms).unref()
  return controller.signal
}

/** Aborts with this reason when the process is asked to end, which then no longer ends it. */
export function onTermination(reason: unknown): AbortSignal {
  const controller = new AbortController()
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
    process.on(name, function abort() {
      controller.abort(reason)
      // A second signal ends the process. Were this listener removed at once, the lock library would end it now.
      setImmediate(() => process.off(name, abort))
    })
  }
  return controller.signal
}
