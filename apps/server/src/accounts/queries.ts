import { and, eq, inArray, sql } from 'drizzle-orm'
import { devicesOf, type Roster } from '#protocol'
import type { Reader } from '../database/database.ts'
import { accounts, events, rosters } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { EVENTS_PER_STEP } from '../events/closing.ts'

export interface AccountSummary {
  id: string
  createdAt: number
  devices: number
  machines: number
  bytes: number
  lastEventAt: number | null
}

export async function listAccounts(db: Reader): Promise<AccountSummary[]> {
  const { id, createdAt, bytes } = accounts
  const lastEventAt = sql`(select max(${events.createdAt}) from ${events} where ${events.account} = ${id})`.mapWith(
    Number,
  )
  const rows = await db
    .select({ id, createdAt, bytes, lastEventAt, json: rosters.json })
    .from(accounts)
    .innerJoin(rosters, eq(rosters.account, id))
    .orderBy(createdAt)
  return rows.map(({ json, ...row }) => {
    const roster: Roster = JSON.parse(json)
    const devices = devicesOf(roster).length
    return { ...row, devices, machines: roster.members.length - devices }
  })
}

/** Deletes all that the relay holds of an account. Resolves to whether there was one. */
export async function removeAccount({ tx, hint }: Write, id: string): Promise<boolean> {
  await tx.select({ id: accounts.id }).from(accounts).where(eq(accounts.id, id)).for('update')
  // Events are deleted in chunks, because each statement has a time-out and an account may have a hundred thousand.
  const ofAccount = eq(events.account, id)
  const some = tx.select({ id: events.id }).from(events).where(ofAccount).limit(EVENTS_PER_STEP)
  for (let more = true; more; ) {
    more =
      (
        await tx
          .delete(events)
          .where(and(ofAccount, inArray(events.id, some)))
          .returning({ id: events.id })
      ).length > 0
  }
  const removed = await tx.delete(accounts).where(eq(accounts.id, id)).returning({ id: accounts.id })
  hint(`roster ${id}`)
  return removed.length > 0
}
