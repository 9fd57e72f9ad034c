// The items of a batch that concern events. They are applied in memory, and written together.
import { and, eq, sql } from 'drizzle-orm'
import { isOpen, limits, NodbellError } from '#protocol'
import { checkRecipients } from '../auth/heads.ts'
import type { Queries } from '../database/database.ts'
import { amongKeys, given, insertAll, prepared } from '../database/queries.ts'
import { deletions, events } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { eventColumns, growthOf, newRevision, type StoredEvent } from '../events/queries.ts'
import { charge } from '../events/quota.ts'
import { firstState, takesReceipt } from '../events/states.ts'
import {
  dropPushes,
  type EventKey,
  type Hold,
  holdPushes,
  type NewPush,
  ofEvents,
  queuePushes,
  revivePushes,
} from '../push/deliveries.ts'
import { type Item, itemsOf, type LockedBatch, storedBytes } from './batch.ts'

/** Each function throws the error that refuses its item, and then changes nothing. */
export interface EventItems {
  event(batch: LockedBatch, item: Item<'event'>): void
  receipt(batch: LockedBatch, item: Item<'receipt'>): void
  hold(batch: LockedBatch, item: Item<'hold'>): void
  keys(batch: LockedBatch, item: Item<'keys'>): void
  save(): Promise<void>
}

/** The states in which a request counts towards its machine's limit. */
const isPending = ({ request, state }: StoredEvent): boolean => request && (state === 'waiting' || state === 'answered')

export async function loadEventItems(write: Write, batches: LockedBatch[], now: number): Promise<EventItems> {
  const { known, deleted, waiting } = await readEvents(write.tx, batches, now)
  const revision = newRevision()
  const added = new Set<typeof events.$inferSelect>()
  const changed = new Set<StoredEvent>()
  const pushes: NewPush[] = []
  const holds = new Map<StoredEvent, Hold>()
  const [revived, closed] = [[] as EventKey[], [] as EventKey[]]

  function find({ account, machine }: LockedBatch, id: string): StoredEvent {
    const key = `${account.id} ${id}`
    const event = known.get(key)
    if (event?.machine !== machine.id) throw new NodbellError(deleted.has(key) ? 'event_deleted' : 'unknown_event')
    return event
  }

  function countWaiting({ machine }: LockedBatch, change: number): void {
    waiting.set(machine.id, (waiting.get(machine.id) ?? 0) + change)
  }

  function change({ account }: LockedBatch, event: StoredEvent, changes: Partial<StoredEvent>): void {
    const growth = growthOf(event, changes)
    // Closing an event is exempt from the quota, because that is how a full account frees space.
    if (isOpen(changes.state ?? event.state)) charge(account, growth)
    else account.bytes += growth
    changed.add(Object.assign(event, changes, { revision, bytes: event.bytes + growth }))
    write.hint(`inbox ${account.id}`)
  }

  function add(batch: LockedBatch, item: Item<'event'>): void {
    const { account, machine, link } = batch
    const { id, thread, request, urgency, keys, preview, body, holdMs, expiresInMs } = item
    if (request && (waiting.get(machine.id) ?? 0) >= limits.waitingPerMachine)
      throw new NodbellError('too_many_waiting')
    const bytes = storedBytes(item)
    charge(account, bytes)
    if (request) countWaiting(batch, 1)

    const times = { createdAt: now, expiresAt: now + expiresInMs }
    const sealed = { keys, preview, body, answer: null, receipt: null }
    const names = { account: account.id, id, machine: machine.id, link, thread }
    const event = { ...names, request, urgency, state: firstState(item), revision, bytes, ...times, ...sealed }
    known.set(`${account.id} ${id}`, event)
    added.add(event)
    const cause = holdMs > 0 ? 'typing' : undefined
    for (const device of urgency === 'none' ? [] : Object.keys(keys)) {
      pushes.push({ account: account.id, device, kind: 'event', event: id, dueAt: now + holdMs, cause, ...times })
    }
    if (event.state === 'waiting') write.hint('expiries', event.expiresAt)
    write.hint(`inbox ${account.id}`)
  }

  return {
    event(batch, item) {
      const { account, machine, link } = batch
      const key = `${account.id} ${item.id}`
      checkRecipients(item.keys, account.devices)
      if (deleted.has(key)) throw new NodbellError('event_deleted')
      const stored = known.get(key)
      if (!stored) return add(batch, item)
      if (stored.machine !== machine.id) throw new NodbellError('forbidden')
      // The link that sends an open event again is the one that now waits on it.
      if (!isOpen(stored.state) || stored.link === link) return
      change(batch, stored, { link })
      write.hint(`link ${account.id} ${link}`)
    },

    receipt(batch, { id, state, receipt }) {
      const event = find(batch, id)
      checkRecipients(receipt.keys, batch.account.devices)
      if (!takesReceipt(event, state, receipt)) return
      const [wasAnswered, wasPending] = [event.state === 'answered', isPending(event)]
      change(batch, event, { state, receipt, ...(state === 'waiting' && { answer: null }) })
      if (wasPending && !isPending(event) && event.link === batch.link) countWaiting(batch, -1)
      if (!isOpen(state)) closed.push([event.account, id])
      else if (wasAnswered) revived.push([event.account, id])
    },

    hold(batch, { id, holdMs }) {
      const event = find(batch, id)
      const until = Math.min(now + holdMs, event.createdAt + limits.holdMs)
      holds.set(event, { account: event.account, event: id, until })
    },

    keys(batch, { id, keys }) {
      const event = find(batch, id)
      const isNew = (device: string): boolean => batch.account.devices.includes(device) && !(device in event.keys)
      const further = Object.entries(keys).filter(([device]) => isNew(device))
      if (isOpen(event.state) && further.length > 0) {
        change(batch, event, { keys: { ...event.keys, ...Object.fromEntries(further) } })
      }
    },

    async save() {
      for (const event of added) changed.delete(event)
      await insertAll(write.tx, events, [...added])
      if (changed.size > 0) await updateEvents(write.tx, [...changed])
      await queuePushes(write, pushes)
      if (revived.length > 0) await revivePushes(write, revived, now)
      if (holds.size > 0) await holdPushes(write, [...holds.values()])
      if (closed.length > 0) await dropPushes(write.tx, ofEvents(closed))
    },
  }
}

/** The events that the batches name, by account and id, and how many requests wait on each machine that sends one. */
async function readEvents(
  tx: Queries,
  batches: LockedBatch[],
  now: number,
): Promise<{ known: Map<string, StoredEvent>; deleted: Set<string>; waiting: Map<string, number> }> {
  const keys = itemsOf(batches, 'event', 'receipt', 'hold', 'keys').map(({ account, item }) => [account.id, item.id])
  const asking = batches
    .filter(({ items }) => items.some((item) => item.type === 'event' && item.request))
    .map(({ account, machine, link }) => ({ account: account.id, machine: machine.id, link }))
  // Requests of a link that is offline do not count towards the limit, so they never block a live link's requests.
  const count = sql<number>`(
    select count(*)::int from events
    where account = given.account and machine = given.machine and request and state in ('waiting', 'answered')
      and (link = given.link or (select until from links where account = events.account and id = events.link) > ${now}))`
  const [stored, deleted, counts] = await Promise.all([
    keys.length > 0
      ? prepared(
          tx
            .select(eventColumns)
            .from(events)
            .where(amongKeys([events.account, events.id], keys)),
        )
      : [],
    keys.length > 0
      ? prepared(
          tx
            .select()
            .from(deletions)
            .where(amongKeys([deletions.account, deletions.event], keys)),
        )
      : [],
    asking.length > 0
      ? prepared(
          tx
            .select({ machine: sql<string>`machine`, count })
            .from(given(asking, 'account text, machine text, link text')),
        )
      : [],
  ])
  return {
    known: new Map(stored.map((event) => [`${event.account} ${event.id}`, event])),
    deleted: new Set(deleted.map(({ account, event }) => `${account} ${event}`)),
    waiting: new Map(counts.map(({ machine, count }) => [machine, count])),
  }
}

async function updateEvents(tx: Queries, rows: StoredEvent[]): Promise<void> {
  const columns =
    'account text, id text, link text, state text, revision text, bytes int, keys jsonb, answer jsonb, receipt jsonb'
  await prepared(
    tx
      .update(events)
      .set({
        link: sql`given.link`,
        state: sql`given.state`,
        revision: sql`given.revision`,
        bytes: sql`given.bytes`,
        keys: sql`given.keys`,
        answer: sql`given.answer`,
        receipt: sql`given.receipt`,
      })
      .from(given(rows, columns))
      .where(and(eq(events.account, sql`given.account`), eq(events.id, sql`given.id`))),
  )
}
