import { NodbellError } from '#protocol'
import { type Clock, SECOND } from '../clock.ts'
import { createCache } from '../database/cache.ts'

const KEYS = 100_000

/** Throws `rate_limited` when the key has too few tokens left. */
export type Spend = (key: string, cost?: number) => void

/** A token bucket for each key, on this replica. */
export function rateLimit(clock: Clock, what: string, burst: number, perSecond: number): Spend {
  const buckets = createCache<{ tokens: number; at: number }>(KEYS)
  return (key, cost = 1) => {
    const at = clock.now()
    const last = buckets.get(key) ?? { tokens: burst, at }
    const tokens = Math.min(burst, last.tokens + (Math.max(at - last.at, 0) * perSecond) / SECOND)
    buckets.set(key, { tokens: tokens < cost ? tokens : tokens - cost, at })
    if (tokens < cost) throw new NodbellError('rate_limited', { detail: what })
  }
}
