/** Each of these wakes a background job, and comes with the time at which something falls due. */
export const jobTopics = ['pushes', 'expiries', 'envelopes', 'files'] as const

/** What may have changed. */
export type Topic =
  | `inbox ${string}`
  | `roster ${string}`
  | `link ${string} ${string}`
  | `channel ${string} ${string}`
  | `mailbox ${string}`
  | (typeof jobTopics)[number]
  | 'secrets'

type Listener = (at: number) => void

/**
 * A hint says only that something may have changed, and carries no data. A lost or repeated hint therefore costs only
 * time.
 */
export interface Hints {
  on(topic: Topic, listener: Listener): void
  off(topic: Topic, listener: Listener): void
  tell(topic: Topic, at: number): void
  tellAll(): void
}

export function createHints(): Hints {
  const listeners = new Map<Topic, Set<Listener>>()

  function tell(topic: Topic, at: number): void {
    for (const listener of [...(listeners.get(topic) ?? [])]) listener(at)
  }

  return {
    on(topic, listener) {
      listeners.set(topic, (listeners.get(topic) ?? new Set<Listener>()).add(listener))
    },
    off(topic, listener) {
      const set = listeners.get(topic)
      if (set?.delete(listener) && set.size === 0) listeners.delete(topic)
    },
    tell,
    tellAll() {
      for (const topic of [...listeners.keys()]) tell(topic, 0)
    },
  }
}
