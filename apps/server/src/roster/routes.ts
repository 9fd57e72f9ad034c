import { and, between, eq } from 'drizzle-orm'
import {
  Change,
  decode,
  extendRoster,
  hasCode,
  headOf,
  NodbellError,
  passedThrough,
  type Roster,
  readStatement,
} from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import { refuseNewerHead } from '../auth/heads.ts'
import { saveRoster } from '../auth/rosters.ts'
import type { Queries } from '../database/database.ts'
import { insertAll } from '../database/queries.ts'
import { entries } from '../database/schema.ts'
import { applyRosterChanges } from './effects.ts'

export function rosterRoutes({ store, rosters, clock }: Services): Handlers<'readRoster' | 'appendRoster'> {
  return {
    async readRoster({ after }, caller) {
      const { roster } = await rosters.readAs(caller)
      return { head: headOf(roster), entries: await readEntries(store.db, roster, after) }
    },

    async appendRoster({ id, entries: offered }) {
      // Anyone may call this, so the entries are verified before the account is locked.
      for (let stored = false; !stored; ) {
        const { roster: before } = await rosters.read(id)
        const { roster, added } = await extend(before, offered)
        if (added.length === 0) break
        stored = await rosters.change(id, async (write, { head }) => {
          if (head !== headOf(before).hash) return false
          const createdAt = clock.now()
          await insertAll(
            write.tx,
            entries,
            added.map((entry) => ({ ...entry, account: id, createdAt })),
          )
          await saveRoster(write.tx, roster)
          await applyRosterChanges(write, before, roster, createdAt)
          return true
        })
      }
      return {}
    },
  }
}

/** The entries from number `after + 1` up to the roster's head. */
export async function readEntries(db: Queries, roster: Roster, after = 0): Promise<string[]> {
  if (after >= roster.hashes.length) return []
  const rows = await db
    .select({ entry: entries.entry })
    .from(entries)
    .where(and(eq(entries.account, roster.account), between(entries.seq, after + 1, roster.hashes.length)))
    .orderBy(entries.seq)
  return rows.map(({ entry }) => entry)
}

async function extend(
  before: Roster,
  offered: string[],
): Promise<{ roster: Roster; added: { seq: number; entry: string }[] }> {
  const added: { seq: number; entry: string }[] = []
  for (const [index, entry] of offered.entries()) {
    const { account, head } = (await readStatement(decode(entry), 'entry', Change)).value
    if (account !== before.account) throw new NodbellError('bad_entry')
    if (index === 0) refuseNewerHead(before, head)
    if (index === 0 && !passedThrough(before, head)) throw new NodbellError('old_head')
    // The first for each place: a repeat of it is passed over without a look at its signature.
    if (head.seq === before.hashes.length + added.length) added.push({ seq: head.seq + 1, entry })
  }
  const roster = await extendRoster(before, offered).catch((error: unknown) => {
    throw hasCode(error, 'roster_forked') ? new NodbellError('old_head') : error
  })
  return { roster, added }
}
