import { eq, sql } from 'drizzle-orm'
import { devicesOf, type Roster } from '#protocol'
import type { Queries } from '../database/database.ts'
import { accounts, events, rosters } from '../database/schema.ts'
import type { Write } from '../database/store.ts'

export interface AccountSummary {
  id: string
  createdAt: number
  devices: number
  machines: number
  bytes: number
  lastEventAt: number | null
}

export async function hasAccounts(db: Queries): Promise<boolean> {
  return (await db.select({ id: accounts.id }).from(accounts).limit(1)).length > 0
}

export async function listAccounts(db: Queries): Promise<AccountSummary[]> {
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
  const removed = await tx.delete(accounts).where(eq(accounts.id, id)).returning({ id: accounts.id })
  hint(`roster ${id}`)
  return removed.length > 0
}
