/** Milliseconds on a clock that nobody can set. All processes of a host share it, until the host restarts. */
export const steadyNow = (): number => Number(process.hrtime.bigint() / 1_000_000n)

/** What the wall clock would have said at that time, going by what it says now. */
export const wallTimeOf = (steady: number): number => Date.now() - Math.max(0, steadyNow() - steady)
