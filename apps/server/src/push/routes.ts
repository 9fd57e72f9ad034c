import { and, desc, eq, gt, inArray, isNotNull, isNull, ne, sql } from 'drizzle-orm'
import { defaultPreferences, limits, MINUTE, NodbellError, type Preferences } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import { rateLimit } from '../api/rates.ts'
import type { Services } from '../api/services.ts'
import type { Caller } from '../auth/sessions.ts'
import type { Queries, Reader } from '../database/database.ts'
import { deliveries, devices, events, isOpenEvent } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { asDelivery, isUnsettled, queuePushes, readDeliveries } from './deliveries.ts'
import { checkPushKey, parseEndpoint } from './endpoints.ts'
import { minuteOfDay, quietUntil } from './quiet.ts'

type Names =
  | 'subscribe'
  | 'unsubscribe'
  | 'readPreferences'
  | 'putPreferences'
  | 'readPushStatus'
  | 'readRings'
  | 'reportUse'
  | 'testPush'
  | 'reportShown'
type DeviceRow = typeof devices.$inferSelect

const TEST_PUSH_MS = 10 * MINUTE
/** How many of the newest events `readRings` tells of. */
const RECENT_EVENTS = 20

export function pushRoutes({ settings, store, clock, rosters }: Services): Handlers<Names> {
  const { db } = store
  const spendTest = rateLimit(clock, 'test pushes', limits.testPushBurst, limits.testPushesPerMinute / 60)

  return {
    async subscribe({ endpoint, p256dh, auth }, device, peer) {
      const url = parseEndpoint(endpoint, settings.NODBELL_PUSH_HOSTS)
      checkPushKey(p256dh)
      const subscription = { endpoint: url.href, p256dh, auth, service: url.origin, origin: peer.origin() }
      await rosters.changeAs(device, ({ tx }) => saveDevice(tx, device, { subscription }))
      return {}
    },

    async unsubscribe(_, device) {
      await rosters.changeAs(device, ({ tx }) => saveDevice(tx, device, { subscription: null }))
      return {}
    },

    async readPreferences(_, { account, id }) {
      return { preferences: (await readDevice(db, account, id))?.preferences ?? defaultPreferences }
    },

    async putPreferences({ preferences }, device) {
      checkTimeZone(preferences.timeZone)
      await rosters.changeAs(device, async (write) => {
        await saveDevice(write.tx, device, { preferences })
        await reschedule(write, device, preferences, clock.now())
      })
      return {}
    },

    async readPushStatus(_, caller) {
      const account = await rosters.readAs(caller)
      const statuses = account.devices.map(async (id) => {
        const device = await readDevice(db, account.id, id)
        const [last] = await db
          .select()
          .from(deliveries)
          .where(and(eq(deliveries.account, account.id), eq(deliveries.device, id), isNotNull(deliveries.triedAt)))
          .orderBy(desc(deliveries.triedAt))
          .limit(1)
        const quiet = quietUntil(device?.preferences ?? defaultPreferences, clock.now()) !== undefined
        return { id, subscribed: Boolean(device?.subscription), quiet, last: last && asDelivery(last) }
      })
      return { devices: await Promise.all(statuses) }
    },

    async readRings(_, { account, id }) {
      const recent = db
        .select({ id: events.id })
        .from(events)
        .where(and(eq(events.account, account), ne(events.urgency, 'none')))
        .orderBy(desc(events.createdAt))
        .limit(RECENT_EVENTS)
      const isOwn = and(eq(deliveries.account, account), eq(deliveries.device, id))
      return { deliveries: (await readDeliveries(db, and(isOwn, inArray(deliveries.event, recent)))).toReversed() }
    },

    reportUse: ({ holdMs }, device) =>
      rosters.changeAs(device, async ({ tx, hint }) => {
        const now = clock.now()
        await saveDevice(tx, device, { inUseUntil: now + holdMs })
        // The outbox checks these pushes again, and keeps holding them if another device is in use.
        const heldLonger = and(eq(deliveries.cause, 'in_use'), gt(deliveries.dueAt, now + holdMs))
        const freed = await tx
          .update(deliveries)
          .set({ dueAt: now + holdMs })
          .where(and(eq(deliveries.account, device.account), heldLonger, eq(deliveries.attempts, 0)))
          .returning({ id: deliveries.id })
        if (freed.length > 0) hint('pushes', now + holdMs)
        return {}
      }),

    testPush: ({ id }, caller) =>
      rosters.changeAs(caller, async (write, { id: account }) => {
        if (!(await readDevice(write.tx, account, id))?.subscription) throw new NodbellError('not_subscribed')
        spendTest(id)
        const now = clock.now()
        const test = { account, device: id, createdAt: now, dueAt: now, expiresAt: now + TEST_PUSH_MS }
        const [push = ''] = await queuePushes(write, [{ ...test, kind: 'test' }])
        return { push }
      }),

    // An unknown push is not an error, because it may have been deleted with its event.
    async reportShown({ id }, device) {
      const isOwn = and(eq(deliveries.account, device.account), eq(deliveries.device, device.id))
      await store.write(({ tx }) =>
        tx
          .update(deliveries)
          .set({ shownAt: clock.now() })
          .where(and(eq(deliveries.id, id), isOwn, isNull(deliveries.shownAt))),
      )
      return {}
    },
  }
}

async function readDevice(db: Reader, account: string, id: string): Promise<DeviceRow | undefined> {
  const [device] = await db
    .select()
    .from(devices)
    .where(and(eq(devices.account, account), eq(devices.id, id)))
  return device
}

async function saveDevice(tx: Queries, { account, id }: Caller, changes: Partial<DeviceRow>): Promise<void> {
  await tx
    .insert(devices)
    .values({ account, id, ...changes })
    .onConflictDoUpdate({ target: [devices.account, devices.id], set: changes })
}

/** New preferences apply to what is already waiting: a push that was muted is judged again, and a reminder moves. */
async function reschedule({ tx, hint }: Write, device: Caller, preferences: Preferences, now: number): Promise<void> {
  const delay = (preferences.reminderMinutes ?? 0) * MINUTE
  const open = tx
    .select({ id: events.id })
    .from(events)
    .where(and(eq(events.account, device.account), isOpenEvent))
  const movable = and(
    inArray(deliveries.event, open),
    isUnsettled,
    sql`(outcome = 'muted' or kind = 'reminder') and attempts = 0`,
  )
  await tx
    .update(deliveries)
    .set({ dueAt: sql`case when outcome = 'muted' then ${now} else created_at + ${delay} end` })
    .where(and(eq(deliveries.account, device.account), eq(deliveries.device, device.id), movable))
  hint('pushes', now)
}

function checkTimeZone(timeZone: string): void {
  try {
    if (/^[\w/+:-]+$/.test(timeZone)) return void minuteOfDay(0, timeZone)
  } catch {
    // This version of Node does not know the time zone.
  }
  throw new NodbellError('bad_request', { detail: 'timeZone' })
}
