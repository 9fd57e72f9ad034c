import { randomInt } from 'node:crypto'
import type { Published } from './publication.ts'

/** The head of every line that a subscriber reads. Times are in seconds. */
export interface Stamp {
  id: string
  time: number
}

export type Entry = Stamp & { expires?: number | undefined; event: 'message' } & Published

/** The recent messages of all topics, in memory only, and who listens for more. */
export interface Topics {
  add(published: Published, isCached: boolean): Entry
  /** Oldest first. */
  recent(): Entry[]
  listeners: Set<(entry: Entry) => void>
}

export const cacheLimits = { seconds: 12 * 60 * 60, messages: 1000, bytes: 16 * 1024 * 1024 }

const ID_LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789'

export const nowInSeconds = (): number => Math.floor(Date.now() / 1000)

export function stamp(): Stamp {
  return {
    id: Array.from({ length: 12 }, () => ID_LETTERS[randomInt(ID_LETTERS.length)]).join(''),
    time: nowInSeconds(),
  }
}

export function createTopics(): Topics {
  const sizes = new Map<Entry, number>()
  const listeners: Topics['listeners'] = new Set()
  let bytes = 0

  function forgetOldest(): void {
    for (const [entry, size] of sizes) {
      const isFull = sizes.size > cacheLimits.messages || bytes > cacheLimits.bytes
      if (!isFull && entry.time + cacheLimits.seconds > nowInSeconds()) return
      sizes.delete(entry)
      bytes -= size
    }
  }

  return {
    listeners,
    add({ sequence_id, ...published }, isCached) {
      const { id, time } = stamp()
      const expires = isCached ? time + cacheLimits.seconds : undefined
      const entry: Entry = { id, sequence_id, time, expires, event: 'message', ...published }
      if (isCached) {
        const size = Buffer.byteLength(JSON.stringify(entry))
        sizes.set(entry, size)
        bytes += size
        forgetOldest()
      }
      for (const listener of listeners) listener(entry)
      return entry
    },
    recent() {
      forgetOldest()
      return [...sizes.keys()]
    },
  }
}
