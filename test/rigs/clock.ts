/** A script that puts the clock of a page or a process off by this much. */
export const shiftClock = (ms: number): string => `{
  const True = Date, now = () => True.now() + ${ms}
  globalThis.Date = new Proxy(True, {
    construct: (_, args) => new True(...(args.length ? args : [now()])),
    get: (_, name) => (name === 'now' ? now : True[name]),
  })
  Object.defineProperty(performance, 'timeOrigin', { value: performance.timeOrigin + ${ms} })
}`

/** The environment in which Node runs that script first. */
export const offBy = (ms: number): { NODE_OPTIONS: string } => ({
  NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(shiftClock(ms))}`,
})
