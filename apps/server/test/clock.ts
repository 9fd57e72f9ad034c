import type { Clock } from '../src/system/clock.ts'

export type TestClock = Clock & { advance(ms: number): void }

/** Stands still until it is moved. A timer that is due rings on the next turn of the event loop. */
export function createTestClock(): TestClock {
  let now = Date.now()
  const timers = new Set<{ at: number; ring(): void }>()

  function ringDue(): void {
    for (const timer of [...timers].sort((one, other) => one.at - other.at)) {
      if (timer.at <= now && timers.delete(timer)) timer.ring()
    }
  }

  return {
    now: () => now,
    after(ms, ring) {
      const timer = { at: now + ms, ring }
      timers.add(timer)
      if (ms <= 0) setImmediate(ringDue)
      return () => timers.delete(timer)
    },
    advance(ms) {
      now += ms
      ringDue()
    },
  }
}
