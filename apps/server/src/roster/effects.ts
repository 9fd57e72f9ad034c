import { and, eq } from 'drizzle-orm'
import { devicesOf, everyMember, HOUR, type Member, type Roster } from '#protocol'
import type { Account } from '../auth/rosters.ts'
import { among } from '../database/queries.ts'
import { activity, deliveries, devices, events, isOpenEvent, links, sessions, statuses } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { closeEvents } from '../events/closing.ts'
import { deleteStatuses } from '../events/statuses.ts'
import { dropPushes, queuePushes } from '../push/deliveries.ts'

/** A phone that is off for days should still learn that its account has a new device. */
const ROSTER_PUSH_MS = 7 * 24 * HOUR

/** Applies the side effects of new roster entries, in the transaction that stores them. */
export async function applyRosterChanges(write: Write, locked: Account, after: Roster, now: number): Promise<void> {
  const { id: account, roster: before } = locked
  const removed = before.members.filter(({ id }) => id in after.removed)
  if (removed.length > 0) await revoke(write, locked, removed, now)

  // A device that a fork added and removed at once was never a member here.
  const deviceChanges = everyMember(after)
    .filter(({ role, addedAt, removedAt = Infinity }) => role === 'device' && addedAt < removedAt)
    .flatMap(({ addedAt, removedAt = 0 }) => [addedAt, removedAt])
    .filter((seq) => seq > before.hashes.length)
  const push = { account, kind: 'roster', createdAt: now, dueAt: now, expiresAt: now + ROSTER_PUSH_MS } as const
  await queuePushes(
    write,
    [...new Set(deviceChanges)].flatMap((seq) => devicesOf(after).map(({ id }) => ({ ...push, device: id, seq }))),
  )
  write.hint(`roster ${account}`)
}

async function revoke(write: Write, locked: Account, removed: Member[], now: number): Promise<void> {
  const account = locked.id
  const members = removed.map(({ id }) => id)
  await write.tx.delete(sessions).where(and(eq(sessions.account, account), among(sessions.member, members)))
  await write.tx.delete(devices).where(and(eq(devices.account, account), among(devices.id, members)))
  // This reads all of the account's deliveries, and a machine has none.
  if (removed.some(({ role }) => role === 'device'))
    await dropPushes(write.tx, and(eq(deliveries.account, account), among(deliveries.device, members)))
  await closeEvents(write, account, 'withdrawn', and(isOpenEvent, among(events.machine, members)))
  await write.tx.delete(links).where(and(eq(links.account, account), among(links.machine, members)))
  await write.tx.delete(activity).where(and(eq(activity.account, account), among(activity.member, members)))
  await deleteStatuses(write, locked, among(statuses.machine, members), now)
}
