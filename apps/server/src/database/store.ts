import { randomId, SECOND } from '#protocol'
import { causeOf } from '../system/errors.ts'
import { createHints, type Hints, type Topic } from '../waiting/hints.ts'
import type { Database, Queries, Reader } from './database.ts'

/** One transaction, with a way to wake those who wait for what it changes. */
export interface Write {
  tx: Queries
  /**
   * Notifies every replica once the transaction has committed. If a topic is given several times, the earliest `at` is
   * used.
   */
  hint(topic: Topic, at?: number): void
}

export interface Store {
  db: Reader
  hints: Hints
  /** The work may run again after a deadlock, so it must change nothing outside the transaction. */
  write<T>(work: (write: Write) => Promise<T>): Promise<T>
  /** A transaction that writes nothing, and sees the database as it was at one moment. */
  snapshot<T>(work: (tx: Queries) => Promise<T>): Promise<T>
  /** Whether a transaction has been running for longer than any should. */
  isStuck(): boolean
  checkSpace(): void
}

type Hint = [topic: Topic, at: number]

const DEADLOCK = '40P01'
/** Postgres takes 8,000 bytes in one notification. */
const HINTS_PER_MESSAGE = 100
const STUCK_MS = 5 * SECOND

export async function openStore(database: Database): Promise<Store> {
  const hints = createHints()
  const replica = randomId()
  /** In the order in which they started. */
  const running = new Set<{ since: number }>()

  await database.listen((message) => {
    const { from, list } = JSON.parse(message) as { from: string; list: Hint[] }
    if (from !== replica) for (const hint of list) hints.tell(...hint)
  }, hints.tellAll)

  async function write<T>(work: (write: Write) => Promise<T>): Promise<T> {
    const said = new Map<Topic, number>()
    const hint = (topic: Topic, at = 0): void => void said.set(topic, Math.min(at, said.get(topic) ?? at))
    const transaction = { since: performance.now() }
    running.add(transaction)
    try {
      return await database.transaction(async (tx) => {
        const result = await work({ tx, hint })
        for (const rest = [...said]; rest.length > 0; ) {
          await database.notify(tx, JSON.stringify({ from: replica, list: rest.splice(0, HINTS_PER_MESSAGE) }))
        }
        return result
      })
    } catch (error) {
      if (causeOf(error) === DEADLOCK) return await write(work)
      throw error
    } finally {
      running.delete(transaction)
      // Hints are also sent after a failure, because a commit may have succeeded although its acknowledgement was lost.
      for (const [topic, at] of said) hints.tell(topic, at)
    }
  }

  return {
    db: database.queries,
    hints,
    write,
    snapshot: (work) =>
      database.queries.transaction(work, { isolationLevel: 'repeatable read', accessMode: 'read only' }),
    isStuck: () => performance.now() - (running.values().next().value?.since ?? Infinity) > STUCK_MS,
    checkSpace: database.checkSpace,
  }
}
