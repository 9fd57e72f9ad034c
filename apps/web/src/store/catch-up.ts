import { api, limits, type Roster } from '#protocol'
import { type Cursor, read, update, write } from '../device/database.ts'
import type { Device } from '../device/device.ts'
import { changeEvent, forgetEvents, openEvents, storeRecords } from './records.ts'
import type { StoredEvent } from './stored-event.ts'

export interface News {
  cursor: Cursor
  roster: Roster
  changed: StoredEvent[]
  deleted: string[]
}

export async function storedCursor(device: Device): Promise<Cursor> {
  return (await read(device.database, 'cursor')) ?? { known: {}, deletions: 0 }
}

/** One turn of the sync, verified and stored. With `wait`, the relay holds it until something happens. */
export async function catchUp(device: Device, since: Cursor, wait: boolean, signal?: AbortSignal): Promise<News> {
  const { database } = device
  const believedOpen = (await openEvents(database)).filter(({ id }) => !Object.hasOwn(since.known, id))
  const known = {
    ...Object.fromEntries(believedOpen.slice(0, limits.pageEvents).map(({ id }) => [id, ''])),
    ...since.known,
  }
  const seq = (await device.roster()).hashes.length
  const inbox = await device.call(api.readInbox, { known, seq, deletions: since.deletions, wait }, signal)
  const roster = await device.sync(inbox.head, signal)
  const changed = await storeRecords(device, inbox.changed)

  await forgetEvents(database, inbox.deleted)
  // What the relay has lost stays in this device's history. It opens again if its machine sends it again.
  for (const id of inbox.missing) {
    const closed = await changeEvent(database, id, (event) => event && { ...event, state: 'noted', tag: '' })
    if (closed) changed.push(closed)
  }

  const records = new Map(inbox.changed.map((record) => [record.id, record]))
  const oldest = records.get(inbox.newest[limits.pageEvents - 1] ?? '')
  if (oldest) await update(database, 'gaps', (gaps = []) => [{ id: oldest.id, createdAt: oldest.createdAt }, ...gaps])

  // Tags of records that failed verification count as known too, or the relay would send them without end.
  const tags = [...inbox.open, ...inbox.newest].map((id) => [id, records.get(id)?.tag ?? known[id] ?? ''])
  const cursor = { known: Object.fromEntries(tags), deletions: inbox.deletions }
  await write(database, 'cursor', cursor)
  return { cursor, roster, changed, deleted: inbox.deleted }
}

/**
 * Fetches the history below each gap, a page at a time, until it meets what this device has. Showing events costs as
 * much as all those shown before, so they are shown in portions that grow with the history.
 */
export async function backfill(device: Device, show: (events: StoredEvent[]) => void): Promise<void> {
  const { database } = device
  const unshown: string[] = []
  let fetched = 0
  // Read again, since an event may have changed or been deleted meanwhile.
  async function showPortion(): Promise<void> {
    const { store } = database.transaction('events')
    show((await Promise.all(unshown.splice(0).map((id) => store.get(id)))).filter((event) => event !== undefined))
  }

  try {
    for (;;) {
      const [gap] = (await read(database, 'gaps')) ?? []
      if (!gap) return
      const { events } = await device.call(api.readHistory, { before: gap })
      const stored = await Promise.all(events.map(({ id }) => database.get('events', id)))
      const fresh = await storeRecords(
        device,
        events.filter(({ tag }, index) => stored[index]?.tag !== tag),
      )
      fetched += fresh.length
      if (unshown.push(...fresh.map(({ id }) => id)) > fetched / 8) await showPortion()
      const last = events[limits.pageEvents - 1]
      const next = last && fresh.length > 0 ? [{ id: last.id, createdAt: last.createdAt }] : []
      await update(database, 'gaps', (gaps = []) => gaps.flatMap((other) => (other.id === gap.id ? next : [other])))
    }
  } finally {
    await showPortion()
  }
}
