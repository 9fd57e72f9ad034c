import { eq, sql } from 'drizzle-orm'
import { LRUCache } from 'lru-cache'
import { MINUTE } from '#protocol'
import { prepared, rowsOf } from '../database/queries.ts'
import { accounts, activity } from '../database/schema.ts'
import type { Store } from '../database/store.ts'
import type { Clock } from '../system/clock.ts'
import type { Log } from '../system/log.ts'
import { createWriteBehind } from '../waiting/write-behind.ts'
import type { Caller } from './sessions.ts'

type Row = typeof activity.$inferSelect
/** What a call shows of the program that made it. */
type Client = Partial<Pick<Row, 'version' | 'outdated'>>

/** When each member last called, to within a minute, and with which version. */
export interface Activity {
  note(member: Caller, client?: Client): void
  /** Resolves only once the sign-in is committed, because an app removes a new member that has never signed in. */
  noteSignIn(member: Caller): Promise<void>
  /** Returns the activity by member id, for those of these members that have ever called. */
  read(account: string, members: string[]): Promise<Map<string, Row>>
  stop(): Promise<void>
}

const PRECISION_MS = MINUTE
const REMEMBERED_MEMBERS = 20_000

export function createActivity(store: Store, system: { clock: Clock; log: Log }): Activity {
  const noted = new LRUCache<string, Row>({ max: REMEMBERED_MEMBERS })
  const save = (rows: Row[]): Promise<unknown> =>
    store.write(({ tx }) =>
      prepared(
        tx
          .insert(activity)
          .select(sql`${rowsOf(activity, rows)} where exists (select from ${accounts} where id = given.account)`)
          .onConflictDoUpdate({
            target: [activity.account, activity.member],
            set: {
              seenAt: sql`greatest(excluded.seen_at, activity.seen_at)`,
              version: sql`coalesce(excluded.version, activity.version)`,
              outdated: sql`coalesce(excluded.outdated, activity.outdated)`,
            },
          }),
      ),
    )
  const unwritten = createWriteBehind<Row>('activity', system, save)

  return {
    note({ account, id: member }, client = {}) {
      const last = noted.get(member)
      const row = { account, member, seenAt: system.clock.now(), version: null, outdated: null, ...client }
      const { version, outdated } = merge(last, row)
      if (last && row.seenAt - last.seenAt < PRECISION_MS && version === last.version && outdated === last.outdated)
        return
      noted.set(member, merge(last, row))
      unwritten.put(member, merge(unwritten.get(member), row))
    },

    async noteSignIn({ account, id: member }) {
      await save([{ account, member, seenAt: system.clock.now(), version: null, outdated: null }])
    },

    async read(account, members) {
      const newer = members.flatMap((member) => unwritten.get(member) ?? [])
      const stored = await store.db.select().from(activity).where(eq(activity.account, account))
      const rows = new Map(stored.map((row) => [row.member, row]))
      for (const row of newer) rows.set(row.member, merge(rows.get(row.member), row))
      return rows
    },

    stop: unwritten.stop,
  }
}

/** Fields that the newer row lacks keep their older values. */
function merge(older: Row | undefined, newer: Row): Row {
  return {
    ...newer,
    version: newer.version ?? older?.version ?? null,
    outdated: newer.outdated ?? older?.outdated ?? null,
  }
}
