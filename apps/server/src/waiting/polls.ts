import { limits, NodbellError } from '#protocol'
import type { Clock } from '../system/clock.ts'
import { createCounter } from './counter.ts'
import type { Hints, Topic } from './hints.ts'

/** The result of one check of what a poll waits for. `againAt` is when that result will change without any write. */
export interface Look<Result> {
  result: Result
  news: boolean
  againAt?: number
}

export interface Poll<Result> {
  /** Whose polls are counted together, and how many it may have. */
  owner: string
  most: number
  /** A poll ends the earlier one that has the same key. */
  key?: string | undefined
  topics: Topic[]
  peer: { onHangUp(listener: () => void): void }
  look(): Promise<Look<Result>>
}

export interface Polls {
  /** Checks once, and again after each hint, until there is news or the poll's time is up. Resolves to the last result. */
  hold<Result>(poll: Poll<Result>): Promise<Result>
  count(): number
  /** Ends every long poll now, and refuses new ones. */
  stop(): void
}

export function createPolls(hints: Hints, clock: Clock): Polls {
  const perOwner = createCounter()
  /** The function that ends each poll. */
  const held = new Set<() => void>()
  const byKey = new Map<string, () => void>()
  let stopped = false

  async function hold<Result>({ owner, most, key, topics, peer, look }: Poll<Result>): Promise<Result> {
    if (stopped) throw new NodbellError('unavailable')
    const endEarlier = key ? byKey.get(key) : undefined
    endEarlier?.()
    if (perOwner.of(owner) >= most && !endEarlier) throw new NodbellError('rate_limited', { detail: 'open polls' })
    let stale = false
    let over = false
    let resume: (() => void) | undefined
    const wake = (): void => {
      stale = true
      resume?.()
    }
    const end = (): void => {
      over = true
      resume?.()
    }

    // It subscribes before the first check, so that no change is missed in between.
    for (const topic of topics) hints.on(topic, wake)
    peer.onHangUp(end)
    const cancelEnd = clock.after(limits.pollMs, end)
    held.add(end)
    if (key) byKey.set(key, end)
    perOwner.add(owner, 1)
    try {
      for (;;) {
        stale = false
        const { result, news, againAt = Infinity } = await look()
        if (news || over) return result
        if (stale) continue
        const againMs = againAt - clock.now()
        const cancelAgain = againMs < limits.pollMs ? clock.after(againMs, wake) : undefined
        await new Promise<void>((resolve) => {
          resume = resolve
        })
        cancelAgain?.()
        if (!stale) return result
      }
    } finally {
      for (const topic of topics) hints.off(topic, wake)
      cancelEnd()
      held.delete(end)
      if (key && byKey.get(key) === end) byKey.delete(key)
      perOwner.add(owner, -1)
    }
  }

  return {
    hold,
    count: () => held.size,
    stop() {
      stopped = true
      for (const end of held) end()
    },
  }
}
