import { LRUCache } from 'lru-cache'
import { NodbellError, SECOND } from '#protocol'
import type { Clock } from '../system/clock.ts'

const KEYS = 100_000

/** Throws `rate_limited` when the key has too few tokens left. */
export type Spend = (key: string, cost?: number) => void

/** A token bucket for each key, on this replica. */
export function rateLimit(clock: Clock, what: string, burst: number, perSecond: number): Spend {
  // The option `max` is not used, because it allocates room for every key in advance.
  const buckets = new LRUCache<string, { tokens: number; at: number }>({ maxSize: KEYS, sizeCalculation: () => 1 })
  return (key, cost = 1) => {
    const at = clock.now()
    const last = buckets.get(key) ?? { tokens: burst, at }
    const tokens = Math.min(burst, last.tokens + (Math.max(at - last.at, 0) * perSecond) / SECOND)
    buckets.set(key, { tokens: tokens < cost ? tokens : tokens - cost, at })
    if (tokens < cost) throw new NodbellError('rate_limited', { detail: what })
  }
}
