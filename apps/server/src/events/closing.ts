// Ways in which events end. Each needs the lock on their account.

import { and, eq, type SQL } from 'drizzle-orm'
import type { EventState } from '#protocol'
import { isOpen } from '#protocol'
import type { Account } from '../auth/rosters.ts'
import { among, insertAll, prepared } from '../database/queries.ts'
import { accounts, deletions, events, filePieces } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { dropPushes, ofEvents } from '../push/deliveries.ts'
import { addBytes, newRevision, totalBytes } from './queries.ts'

/** How many events one statement erases. More would block other calls for too long. */
export const EVENTS_PER_STEP = 1000

/** Puts events in a final state, and cancels their unsent pushes. */
export async function closeEvents(
  write: Write,
  account: string,
  state: EventState,
  which: SQL | undefined,
): Promise<void> {
  const closed = await prepared(
    write.tx
      .update(events)
      .set({ state, revision: newRevision() })
      .where(and(eq(events.account, account), which))
      .returning({ id: events.id, link: events.link }),
  )
  if (closed.length === 0) return
  await dropPushes(write.tx, ofEvents(closed.map(({ id }) => [account, id])), state === 'expired')
  for (const { link } of closed) if (link) write.hint(`link ${account} ${link}`)
  write.hint(`inbox ${account}`)
}

/** Removes events with their deliveries and files. Resolves to their ids, and to the room that this made. */
export async function eraseEvents(
  { tx, hint }: Write,
  account: string,
  which: SQL | undefined,
): Promise<{ ids: string[]; freed: number }> {
  const erased = await tx
    .delete(events)
    .where(and(eq(events.account, account), which))
    .returning({ id: events.id, bytes: events.bytes, link: events.link, state: events.state })
  const ids = erased.map(({ id }) => id)
  if (ids.length === 0) return { ids, freed: 0 }
  const pieces = await tx
    .delete(filePieces)
    .where(and(eq(filePieces.account, account), among(filePieces.event, ids)))
    .returning({ bytes: filePieces.bytes })
  const freed = totalBytes(erased) + totalBytes(pieces)
  await addBytes(tx, account, -freed)
  for (const { link, state } of erased) if (link && isOpen(state)) hint(`link ${account} ${link}`)
  hint(`inbox ${account}`)
  return { ids, freed }
}

/**
 * Erases events at a device's request, and leaves a tombstone for each. Other devices then delete it too, and its
 * machine cannot send it again.
 */
export async function deleteEvents(write: Write, account: Account, which: SQL | undefined, now: number): Promise<void> {
  const { ids } = await eraseEvents(write, account.id, which)
  const notes = ids.map((event, index) => ({
    account: account.id,
    event,
    seq: account.deletions + index + 1,
    createdAt: now,
  }))
  await insertAll(write.tx, deletions, notes)
  await write.tx
    .update(accounts)
    .set({ deletions: account.deletions + ids.length })
    .where(eq(accounts.id, account.id))
}
