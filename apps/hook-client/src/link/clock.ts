/** Milliseconds on the monotonic clock. All processes on a host share it, until the host restarts. */
export const steadyNow = (): number => Number(process.hrtime.bigint() / 1_000_000n)

/** Converts a time on the monotonic clock to the wall clock, as that is set now. */
export const wallTimeOf = (steady: number): number => Date.now() - Math.max(0, steadyNow() - steady)
