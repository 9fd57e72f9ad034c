import { pause } from '#protocol'

interface Queued<Item, Result> {
  item: Item
  resolve(result: Result): void
  reject(error: unknown): void
}

/** Queries on the embedded database never yield to the event loop, so network I/O would otherwise be starved. */
const yieldToEventLoop = (): Promise<unknown> => new Promise(setImmediate)

export interface BatchOptions<Item> {
  /** Makes the filter that chooses the items of one batch. The other items keep their place in the queue. */
  newFilter?(): (item: Item) => boolean
  /** A pause after each batch, which makes them fewer and larger when items trickle in. */
  pauseMs?: number
}

/**
 * Group commit: one batch runs at a time, and what arrives meanwhile makes up the next. So a lone item waits for nothing.
 * `run` returns one result for each item.
 */
export function inBatches<Item, Result>(
  run: (items: Item[]) => Promise<Result[]>,
  { newFilter = () => () => true, pauseMs = 0 }: BatchOptions<Item> = {},
): (item: Item) => Promise<Result> {
  let queue: Queued<Item, Result>[] = []
  let running = false

  async function drain(): Promise<void> {
    while (queue.length > 0) {
      const fits = newFilter()
      const [candidates, batch] = [queue, [] as typeof queue]
      queue = []
      for (const queued of candidates) (fits(queued.item) ? batch : queue).push(queued)
      try {
        const results = await run(batch.map(({ item }) => item))
        for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result)
      } catch (error) {
        for (const { reject } of batch) reject(error)
      }
      await (pauseMs > 0 ? pause(pauseMs) : yieldToEventLoop())
    }
    running = false
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, resolve, reject })
      if (!running) setImmediate(drain)
      running = true
    })
}

/** Runs work for one key in order, and for different keys side by side. */
export function createKeyedQueue(): <T>(key: string, work: () => Promise<T>) => Promise<T> {
  const last = new Map<string, Promise<unknown>>()
  return (key, work) => {
    const turn = (last.get(key)?.then(yieldToEventLoop, yieldToEventLoop) ?? Promise.resolve()).then(work)
    last.set(key, turn)
    return turn.finally(() => last.get(key) === turn && last.delete(key))
  }
}
