import { setTimeout } from 'node:timers/promises'
import { sql } from 'drizzle-orm'
import { NodbellError, SECOND } from '#protocol'
import { deliveries, events } from './schema.ts'
import type { Store } from './store.ts'

const DEADLINE_MS = 2 * SECOND

/** Returns the check, which throws unless events can be stored and pushes claimed. Callers that overlap share one. */
export function createHealthCheck(store: Store): () => Promise<void> {
  let checking: Promise<void> | undefined

  async function check(): Promise<void> {
    if (store.isStuck()) throw new NodbellError('unavailable')
    // This changes no row, but fails on a database that is read-only, and waits for a table that is locked.
    const probe = store.write(async ({ tx }) => {
      for (const table of [events, deliveries]) await tx.delete(table).where(sql`false`)
      return true
    })
    if (!(await Promise.race([probe, setTimeout(DEADLINE_MS, false, { ref: false })])))
      throw new NodbellError('unavailable')
  }

  return () => {
    checking ??= check().finally(() => {
      checking = undefined
    })
    return checking
  }
}
