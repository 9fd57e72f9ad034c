export interface Clock {
  now(): number
  /** Returns the function that cancels it. A timer keeps no process alive. */
  after(ms: number, ring: () => void): () => void
}

export const systemClock: Clock = {
  now: Date.now,
  after(ms, ring) {
    const timer = setTimeout(ring, ms).unref()
    return () => clearTimeout(timer)
  },
}
