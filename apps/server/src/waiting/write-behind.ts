import { SECOND } from '#protocol'
import type { Clock } from '../system/clock.ts'
import type { Log } from '../system/log.ts'
import { createJob } from './jobs.ts'

/** Gathers frequent writes that can wait, and whose loss does no harm. A later row replaces an earlier one with its key. */
export interface WriteBehind<Row> {
  put(key: string, row: Row): void
  get(key: string): Row | undefined
  /** Writes what has gathered. */
  stop(): Promise<void>
}

export const WRITE_BEHIND_MS = 5 * SECOND

export function createWriteBehind<Row>(
  name: string,
  system: { clock: Clock; log: Log },
  write: (rows: Row[]) => Promise<unknown>,
): WriteBehind<Row> {
  const gathered = new Map<string, Row>()

  async function flush(): Promise<undefined> {
    const written = new Map(gathered)
    if (written.size > 0) await write([...written.values()])
    for (const [key, row] of written) if (gathered.get(key) === row) gathered.delete(key)
  }
  const job = createJob(name, system, flush)

  return {
    put(key, row) {
      gathered.set(key, row)
      job.set(system.clock.now() + WRITE_BEHIND_MS)
    },
    get: (key) => gathered.get(key),
    async stop() {
      await job.stop()
      // The database may be the reason for the stop.
      await flush().catch(() => {})
    },
  }
}
