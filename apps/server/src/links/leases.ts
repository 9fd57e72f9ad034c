// A link is online while it holds a lease, which each of its calls renews.
import { and, eq, gt, sql } from 'drizzle-orm'
import { limits, NodbellError, SECOND } from '#protocol'
import type { Services } from '../api/services.ts'
import { amongKeys, given, prepared, rowsOf } from '../database/queries.ts'
import { links } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import type { Link } from '../events/queries.ts'
import { createWriteBehind, type WriteBehind } from '../waiting/write-behind.ts'
import type { LockedBatch } from './batch.ts'

/** A link that sends all the time has its row rewritten only this often. */
const PRECISION_MS = 10 * SECOND

export interface LeaseWriter {
  /**
   * Brings the batch's link online, or renews its lease. Throws if its id belongs to another machine, or its machine
   * has too many links.
   */
  renew(batch: LockedBatch): Promise<void>
  save(): Promise<void>
}

export async function loadLeases({ tx, hint }: Write, batches: LockedBatch[], now: number): Promise<LeaseWriter> {
  const primaryKey = [links.account, links.id]
  const keys = batches.map(({ account, link }) => [account.id, link])
  const stored = await prepared(tx.select().from(links).where(amongKeys(primaryKey, keys)))
  const known = new Map(stored.map((link) => [`${link.account} ${link.id}`, link]))
  const renewed: Link[] = []

  return {
    async renew({ account: { id: account }, machine: { id: machine }, link: id }) {
      const before = known.get(`${account} ${id}`)
      if (before && before.machine !== machine) throw new NodbellError('forbidden')
      const link = { account, id, machine, until: now + limits.leaseMs }
      if (before && link.until - before.until < PRECISION_MS) return
      if (!before || before.until <= now) {
        const online = await tx.$count(
          links,
          and(eq(links.account, account), eq(links.machine, machine), gt(links.until, now)),
        )
        if (online >= limits.linksPerMachine)
          throw new NodbellError('rate_limited', { detail: 'links of this machine' })
        hint(`inbox ${account}`)
      }
      known.set(`${account} ${id}`, link)
      renewed.push(link)
    },

    async save() {
      if (renewed.length === 0) return
      const upsert = tx.insert(links).select(rowsOf(links, renewed))
      await prepared(upsert.onConflictDoUpdate({ target: primaryKey, set: { until: sql`excluded.until` } }))
    },
  }
}

/** Renews the leases of links that are online, many with one statement. A link that has closed meanwhile stays closed. */
export function createRenewals(services: Services): WriteBehind<Link> {
  return createWriteBehind<Link>('lease renewal', services, (rows) =>
    services.store.write(({ tx }) => {
      // Whoever has locked a row is renewing or closing it already.
      const free = tx
        .select({ account: links.account, id: links.id, renewed: sql<number>`given.until`.as('renewed') })
        .from(given(rows, 'account text, id text, until bigint'))
        .innerJoin(
          links,
          sql`(${links.account}, ${links.id}) = (given.account, given.id) and ${links.until} < given.until`,
        )
        .for('update', { of: links, skipLocked: true })
        .as('free')
      return prepared(
        tx
          .update(links)
          .set({ until: sql`renewed` })
          .from(free)
          .where(and(eq(links.account, free.account), eq(links.id, free.id))),
      )
    }),
  )
}
