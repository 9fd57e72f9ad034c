// The newest status of each conversation, as apps read it and as it is removed. Links write it in `links/status-items.ts`.
import { and, eq, gt, isNotNull, lt, type SQL, sql } from 'drizzle-orm'
import { copyFor, MiB, type StatusRecord } from '#protocol'
import type { Account } from '../auth/rosters.ts'
import type { Reader } from '../database/database.ts'
import { bytesBefore, given, prepared } from '../database/queries.ts'
import { accounts, statuses } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { addBytes, totalBytes } from './queries.ts'

const PAGE_ROWS = 500
const PAGE_BYTES = MiB

/** Advances a locked account's status cursor, which the caller must save. */
export function nextCursor(account: Account, now: number): number {
  account.statusCursor = Math.max(account.statusCursor + 1, now)
  return account.statusCursor
}

/** A page of what changed after the cursor that a device has, and the cursor that this brings it to. */
export async function readStatuses(
  db: Reader,
  account: Account,
  device: string,
  known: number,
): Promise<{ statuses: StatusRecord[]; statusCursor: number }> {
  if (known === account.statusCursor) return { statuses: [], statusCursor: known }
  // A cursor that is ahead of the account's comes from before a restore.
  const after = known > account.statusCursor ? 0 : known
  const { machine, conversation, cursor, status, bytes } = statuses
  const changed = db
    .select({ machine, conversation, cursor, status, before: bytesBefore(bytes, cursor) })
    .from(statuses)
    .where(
      and(eq(statuses.account, account.id), gt(cursor, after), sql`(status is null or status -> 'keys' ? ${device})`),
    )
    .orderBy(cursor)
    .limit(PAGE_ROWS)
    .as('changed')
  const rows = await prepared(db.select().from(changed).where(lt(changed.before, PAGE_BYTES)).orderBy(changed.cursor))
  return {
    statuses: rows.map((row) => ({
      machine: row.machine,
      conversation: row.conversation,
      status: row.status ? copyFor(device, row.status) : undefined,
    })),
    statusCursor: rows.at(-1)?.cursor ?? account.statusCursor,
  }
}

/** Empties statuses of a locked account. Their rows stay, to tell every app to forget those conversations. */
export async function deleteStatuses({ tx, hint }: Write, account: Account, which: SQL, now: number): Promise<void> {
  const ofAccount = eq(statuses.account, account.id)
  const { machine, conversation, bytes } = statuses
  const rows = await tx
    .select({ machine, conversation, bytes })
    .from(statuses)
    .where(and(ofAccount, which, isNotNull(statuses.status)))
  if (rows.length === 0) return
  const numbered = rows.map((row) => ({ ...row, cursor: nextCursor(account, now) }))
  await tx
    .update(statuses)
    .set({ status: null, bytes: 0, cursor: sql`given.cursor` })
    .from(given(numbered, 'machine text, conversation text, cursor bigint'))
    .where(and(ofAccount, eq(conversation, sql`given.conversation`), eq(machine, sql`given.machine`)))
  await tx.update(accounts).set({ statusCursor: account.statusCursor }).where(eq(accounts.id, account.id))
  await addBytes(tx, account.id, -totalBytes(rows))
  hint(`inbox ${account.id}`)
}

/** Forgets statuses of a locked account without telling the apps, which keep their own history. Resolves to the bytes freed. */
export async function eraseStatuses({ tx }: Write, account: string, which: SQL): Promise<number> {
  const erased = await tx
    .delete(statuses)
    .where(and(eq(statuses.account, account), which))
    .returning({ bytes: statuses.bytes })
  await addBytes(tx, account, -totalBytes(erased))
  return totalBytes(erased)
}
