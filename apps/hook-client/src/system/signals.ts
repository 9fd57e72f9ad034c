/** Aborts with this reason after a time, and keeps no process alive until then. */
export function after(ms: number, reason: unknown): AbortSignal {
  const controller = new AbortController()
  // Past 2^31 ms, which is 24 days, a timer would fire at once.
  if (ms < 2 ** 31) setTimeout(() => controller.abort(reason), ms).unref()
  return controller.signal
}

/**
 * Returns a signal that aborts with this reason when the process is asked to terminate. The process then keeps running,
 * so that it can clean up.
 */
export function onTermination(reason: unknown): AbortSignal {
  const controller = new AbortController()
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
    process.on(name, function abort() {
      controller.abort(reason)
      // A second signal ends the process. The listener is not removed at once, or the lock library's handler would end
      // it now.
      setImmediate(() => process.off(name, abort))
    })
  }
  return controller.signal
}
