import { and, eq } from 'drizzle-orm'
import { devicesOf, everyMember, HOUR, type Member, type Roster } from '#protocol'
import { among } from '../database/queries.ts'
import { deliveries, devices, events, isOpenEvent, sessions } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { closeEvents } from '../events/closing.ts'
import { dropPushes, queuePushes } from '../push/deliveries.ts'

/** A phone that is off for days should still learn that its account has a new device. */
const ROSTER_PUSH_MS = 7 * 24 * HOUR

/** What new entries set off, in the transaction that stores them. */
export async function applyRosterChanges(write: Write, before: Roster, after: Roster, now: number): Promise<void> {
  const { account } = after
  const removed = before.members.filter(({ id }) => id in after.removed)
  if (removed.length > 0) await revoke(write, account, removed)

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

async function revoke(write: Write, account: string, removed: Member[]): Promise<void> {
  const members = removed.map(({ id }) => id)
  await write.tx.delete(sessions).where(and(eq(sessions.account, account), among(sessions.member, members)))
  await write.tx.delete(devices).where(and(eq(devices.account, account), among(devices.id, members)))
  // This reads all of the account's deliveries, and a machine has none.
  if (removed.some(({ role }) => role === 'device'))
    await dropPushes(write.tx, account, among(deliveries.device, members))
  await closeEvents(write, account, 'withdrawn', and(isOpenEvent, among(events.machine, members)))
}
