import { and, desc, eq, gt, type SQL, sql } from 'drizzle-orm'
import { copyFor, type EventRecord, limits, memberAt } from '#protocol'
import type { Account } from '../auth/rosters.ts'
import type { Caller } from '../auth/sessions.ts'
import type { Reader } from '../database/database.ts'
import { among, prepared } from '../database/queries.ts'
import { deletions, entries, events, isOpenEvent } from '../database/schema.ts'
import { type StoredEvent, visibleTo } from '../events/queries.ts'

/** Just enough of an event to tell whether an app's copy is up to date. */
export interface Listed {
  id: string
  tag: string
}

/** What one device sees of its account's events at one moment. */
export interface View {
  open(): Promise<Listed[]>
  /** A page of history, newest first. */
  page(before?: { createdAt: number; id: string }): Promise<Listed[]>
  list(ids: string[]): Promise<Listed[]>
  /** In the order of the ids. */
  records(ids: string[]): Promise<EventRecord[]>
}

/** An app that is further behind than this gets the rest with its next call. */
const DELETIONS_PER_CALL = 5000
const newestFirst = [desc(events.createdAt), desc(events.id)]

const listing = {
  id: events.id,
  revision: events.revision,
  request: events.request,
  state: events.state,
  link: events.link,
}

/** `online` holds the ids of the account's online links. */
export function viewOf(db: Reader, device: Caller, account: Account, online: string[], now: number): View {
  type Row = Pick<StoredEvent, keyof typeof listing>
  const isReachable = ({ request, state, link }: Row): boolean =>
    !request || state !== 'waiting' || online.includes(link ?? '')
  const tagOf = (row: Row): string => row.revision + (isReachable(row) ? '' : '.')

  async function listWhere(which: SQL | undefined, order: SQL[], limit: number): Promise<Listed[]> {
    const query = db
      .select(listing)
      .from(events)
      .where(and(visibleTo(device), which))
    const rows = await prepared(query.orderBy(...order).limit(limit))
    return rows.map((row) => ({ id: row.id, tag: tagOf(row) }))
  }

  // Without this bound, a new device would search all of a history that it has no keys for.
  const addedAt = memberAt(account.roster, device.id, account.roster.hashes.length)?.addedAt
  const joinedAt = sql`(select created_at from ${entries} where account = ${account.id} and seq = ${addedAt})`
  const sinceJoining = gt(events.createdAt, sql`least(${joinedAt}, ${now}) - ${2 * limits.requestMs}`)

  return {
    open: () => listWhere(isOpenEvent, [sql`urgency <> 'high'`, ...newestFirst], limits.openEvents),

    page(before) {
      const older = before && sql`(created_at, id) < (${before.createdAt}, ${before.id})`
      return listWhere(and(sinceJoining, older), newestFirst, limits.pageEvents)
    },

    list: async (ids) => (ids.length > 0 ? listWhere(among(events.id, ids), [], ids.length) : []),

    async records(ids) {
      if (ids.length === 0) return []
      const { createdAt, expiresAt, preview, answer, receipt } = events
      const key = sql<string>`keys ->> ${device.id}`
      const body = sql<string | null>`case when octet_length(body) <= ${limits.inlineBodyBytes} then body end`
      const rows = await prepared(
        db
          .select({ ...listing, createdAt, expiresAt, key, preview, body, answer, receipt })
          .from(events)
          .where(and(visibleTo(device), among(events.id, ids))),
      )
      const places = new Map(ids.map((id, place) => [id, place]))
      return rows
        .sort((one, other) => (places.get(one.id) ?? 0) - (places.get(other.id) ?? 0))
        .map((row) => ({
          id: row.id,
          state: row.state,
          reachable: isReachable(row),
          tag: tagOf(row),
          createdAt: row.createdAt,
          expiresAt: row.expiresAt,
          key: row.key,
          preview: row.preview,
          body: row.body ?? undefined,
          answer: row.answer ? copyFor(device.id, row.answer) : undefined,
          // While a new answer stands, the only receipt there can be is the refusal of an earlier one.
          receipt: row.receipt && row.state !== 'answered' ? copyFor(device.id, row.receipt) : undefined,
        }))
    },
  }
}

/** The events deleted after the first `known` deletions, and the count that they bring the app to. */
export async function readDeletions(
  db: Reader,
  account: Account,
  known: number,
): Promise<{ deletions: number; deleted: string[] }> {
  if (known >= account.deletions) return { deletions: account.deletions, deleted: [] }
  const rows = await db
    .select({ event: deletions.event, seq: deletions.seq })
    .from(deletions)
    .where(and(eq(deletions.account, account.id), gt(deletions.seq, known)))
    .orderBy(deletions.seq)
    .limit(DELETIONS_PER_CALL)
  return { deletions: rows.at(-1)?.seq ?? account.deletions, deleted: rows.map(({ event }) => event) }
}
