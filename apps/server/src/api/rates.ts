import { NodbellError } from '#protocol'
import { type Clock, SECOND } from '../clock.ts'
import { createCache } from '../database/cache.ts'

const KEYS = 100_000

/** A token bucket for each key, on this replica. The function that it returns spends one token, or throws `rate_limited`. */
export function rateLimit(clock: Clock, what: string, burst: number, perSecond: number): (key: string) => void {
  const buckets = createCache<{ tokens: number; at: number }>(KEYS)
  return (key) => {
    const at = clock.now()
    const last = buckets.get(key) ?? { tokens: burst, at }
    const tokens = Math.min(burst, last.tokens + (Math.max(at - last.at, 0) * perSecond) / SECOND)
    buckets.set(key, { tokens: tokens < 1 ? tokens : tokens - 1, at })
    if (tokens < 1) throw new NodbellError('rate_limited', { detail: what })
  }
}
