import { randomId } from '#protocol'
import { causeOf } from '../system/errors.ts'
import { createHints, type Hints, type Topic } from '../waiting/hints.ts'
import type { Database, Queries } from './database.ts'

/** One transaction, and the means to say what it changed. */
export interface Write {
  tx: Queries
  /** Reaches every replica once the transaction has committed. Of several times for one topic, the earliest counts. */
  hint(topic: Topic, at?: number): void
}

export interface Store {
  db: Queries
  hints: Hints
  /** The work may run again after a deadlock, so it must change nothing outside the transaction. */
  write<T>(work: (write: Write) => Promise<T>): Promise<T>
  checkSpace(): void
}

type Hint = [topic: Topic, at: number]

const DEADLOCK = '40P01'
/** Postgres takes 8,000 bytes in one notification. */
const HINTS_PER_MESSAGE = 100

export async function openStore(database: Database): Promise<Store> {
  const hints = createHints()
  const replica = randomId()

  await database.listen((message) => {
    const { from, list } = JSON.parse(message) as { from: string; list: Hint[] }
    if (from !== replica) for (const hint of list) hints.tell(...hint)
  }, hints.tellAll)

  async function write<T>(work: (write: Write) => Promise<T>): Promise<T> {
    const said = new Map<Topic, number>()
    const hint = (topic: Topic, at = 0): void => void said.set(topic, Math.min(at, said.get(topic) ?? at))
    try {
      return await database.queries.transaction(async (tx) => {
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
      // Also after a failure: a commit may have gone through although its acknowledgement was lost.
      for (const [topic, at] of said) hints.tell(topic, at)
    }
  }

  return { db: database.queries, hints, write, checkSpace: database.checkSpace }
}
