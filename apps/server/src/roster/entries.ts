import { and, between, eq } from 'drizzle-orm'
import type { Roster } from '#protocol'
import { saveRoster } from '../auth/rosters.ts'
import type { Queries, Reader } from '../database/database.ts'
import { insertAll } from '../database/queries.ts'
import { entries } from '../database/schema.ts'

/** The entries from number `after + 1` up to the roster's head. */
export async function readEntries(db: Reader, roster: Roster, after = 0): Promise<string[]> {
  if (after >= roster.hashes.length) return []
  const rows = await db
    .select({ entry: entries.entry })
    .from(entries)
    .where(and(eq(entries.account, roster.account), between(entries.seq, after + 1, roster.hashes.length)))
    .orderBy(entries.seq)
  return rows.map(({ entry }) => entry)
}

/** Stores a roster with the entries that it ends in. */
export async function saveEntries(tx: Queries, roster: Roster, added: string[], createdAt: number): Promise<void> {
  const first = roster.hashes.length - added.length + 1
  const rows = added.map((entry, index) => ({ account: roster.account, seq: first + index, entry, createdAt }))
  await insertAll(tx, entries, rows)
  await saveRoster(tx, roster)
}
