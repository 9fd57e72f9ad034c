// The outbox's two transactions: claim what is due, and record what became of it.

import { and, eq, isNotNull, lte, not, type SQL, sql } from 'drizzle-orm'
import { defaultPreferences } from '#protocol'
import type { Queries, Reader } from '../database/database.ts'
import { among, given, prepared } from '../database/queries.ts'
import { deliveries, devices, entries, events } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { isUnsettled, type NewPush, queuePushes } from './deliveries.ts'
import { type Claim, type Result, reminderAt } from './rules.ts'
import { PUSH_DEADLINE_MS } from './sender.ts'

/**
 * A claim lasts long enough for two attempts and for recording them. If its replica dies, the push is due again after
 * this time.
 */
const CLAIM_MS = 3 * PUSH_DEADLINE_MS

const itsDevice = and(eq(devices.account, deliveries.account), eq(devices.id, deliveries.device))

/**
 * Sends are limited by lane. A lane is either a whole push service, named by its origin, or one account's sends to that
 * service. This names the second kind.
 */
export const laneOf = (account: string, service: string): string => `${account} ${service}`

function notFor(lanes: string[]): SQL {
  const isInOne = sql`exists (select from ${devices}
    where devices.account = deliveries.account and devices.id = deliveries.device
      and (${among(sql`(subscription ->> 'service')`, lanes)}
        or ${among(sql`(devices.account || ' ' || (subscription ->> 'service'))`, lanes)}))`
  return lanes.length > 0 ? not(isInOne) : sql`true`
}

/** Takes due pushes, but none for the `busy` lanes. Replicas that claim at once get different ones. */
export async function claimDue({ tx, hint }: Write, now: number, most: number, busy: string[]): Promise<Claim[]> {
  const due = await prepared(
    tx
      .select({ id: deliveries.id })
      .from(deliveries)
      .where(and(lte(deliveries.dueAt, now), notFor(busy)))
      .orderBy(deliveries.dueAt)
      .limit(most)
      .for('update', { skipLocked: true }),
  )
  if (due.length === 0) return []
  const claimed = among(
    deliveries.id,
    due.map(({ id }) => id),
  )
  const { id, machine, thread, request, urgency, state, preview } = events
  const rows = await prepared(
    tx
      .select({
        delivery: deliveries,
        subscription: devices.subscription,
        preferences: devices.preferences,
        event: { id, machine, thread, request, urgency, state, preview },
        key: sql<string>`${events.keys} ->> ${deliveries.device}`,
        entry: entries.entry,
        inUseUntil: sql`(select max(in_use_until) from ${devices} where account = ${deliveries.account})`.mapWith(
          Number,
        ),
      })
      .from(deliveries)
      .leftJoin(devices, itsDevice)
      .leftJoin(events, and(eq(events.account, deliveries.account), eq(events.id, deliveries.event)))
      .leftJoin(entries, and(eq(entries.account, deliveries.account), eq(entries.seq, deliveries.seq)))
      .where(claimed)
      .orderBy(deliveries.createdAt),
  )
  await prepared(
    tx
      .update(deliveries)
      .set({ dueAt: now + CLAIM_MS, attempts: sql`attempts + 1` })
      .where(claimed),
  )
  hint('pushes', now + CLAIM_MS)
  return rows.map(({ key, event, preferences, ...row }) => ({
    ...row,
    event: event && { ...event, key },
    preferences: preferences ?? defaultPreferences,
  }))
}

export async function nextDue(db: Reader, busy: string[]): Promise<number | undefined> {
  const [next] = await prepared(
    db
      .select({ at: deliveries.dueAt })
      .from(deliveries)
      .where(and(isNotNull(deliveries.dueAt), notFor(busy)))
      .orderBy(deliveries.dueAt)
      .limit(1),
  )
  return next?.at ?? undefined
}

export interface Handled extends Result {
  claim: Claim
  at: number
}

/**
 * A push may have been dropped while it was under way. Then it is recorded as accepted if it was, and otherwise stays dropped.
 * A result also counts only while its claim is the newest, and recording it again changes nothing.
 */
export async function record(write: Write, handled: Handled[]): Promise<void> {
  const rows = handled.map(({ claim: { delivery }, outcome, dueAt, reason, cause, at }) => {
    if (dueAt) write.hint('pushes', dueAt)
    const attempt = delivery.attempts + 1
    return { id: delivery.id, attempt, outcome, due: dueAt, reason, cause, tried: reason === undefined ? null : at }
  })
  const columns = 'id text, attempt int, outcome text, due bigint, reason text, cause text, tried bigint'
  const recorded = await prepared(
    write.tx
      .update(deliveries)
      .set({
        outcome: sql`given.outcome`,
        dueAt: sql`given.due`,
        reason: sql`coalesce(given.reason, deliveries.reason)`,
        cause: sql`coalesce(given.cause, deliveries.cause)`,
        triedAt: sql`coalesce(given.tried, tried_at)`,
        acceptedAt: sql`case when given.outcome = 'accepted' then given.tried end`,
        // A push that was silenced starts again from no attempts. Only such a push is known not to be in flight, and so
        // may be rescheduled.
        attempts: sql`case when given.outcome = 'muted' then 0 when given.tried is null then attempts - 1 else attempts end`,
        deferred: sql`deferred or given.outcome = 'muted'`,
      })
      .from(given(rows, columns))
      .where(
        sql`deliveries.id = given.id and attempts = given.attempt and deliveries.outcome <> 'accepted'
          and (${isUnsettled} or given.outcome = 'accepted')`,
      )
      .returning({ id: deliveries.id }),
  )

  const ids = new Set(recorded.map(({ id }) => id))
  const reminders: NewPush[] = []
  for (const { claim, outcome, at } of handled) {
    const { id, account, device, event, expiresAt } = claim.delivery
    const dueAt = outcome === 'accepted' && ids.has(id) && reminderAt(claim, at)
    if (dueAt) reminders.push({ account, device, kind: 'reminder', event, createdAt: at, dueAt, expiresAt })
    if (outcome === 'gone') await forgetSubscription(write.tx, claim)
  }
  await queuePushes(write, reminders)
}

/** Deletes a subscription that is gone, unless the device has subscribed again in the meantime. */
async function forgetSubscription(tx: Queries, { delivery, subscription }: Claim): Promise<void> {
  const isSame = sql`subscription ->> 'endpoint' = ${subscription?.endpoint}`
  await tx
    .update(devices)
    .set({ subscription: null })
    .where(and(eq(devices.account, delivery.account), eq(devices.id, delivery.device), isSame))
}
