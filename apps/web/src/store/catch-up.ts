// Bringing the database in step with the relay. Any number of tabs and the service worker may do so at once.
import { api, type Incoming, isOpen, limits, type OutputOf } from '#protocol'
import { type Cursor, type Database, type Gap, read } from '../device/database.ts'
import type { Device } from '../device/device.ts'
import { commit, type Writer } from './commit.ts'
import { openEvents } from './queries.ts'
import { verifyEvents, verifyStatuses } from './records.ts'
import { merge, type StoredEvent } from './stored-event.ts'

type Inbox = OutputOf<typeof api.readInbox>

/** `overtaken` means that another tab or the worker stored a response first, and this one may be the older of the two. */
export type Progress = 'stored' | 'nothing' | 'overtaken'

const START: Cursor = { turn: 0, listed: {}, page: [], deletions: 0, statusCursor: 0, links: [], linksTag: '' }

/** Asks the relay what has changed, and stores it whole or not at all. With `wait`, the relay holds the call for news. */
export async function catchUp(device: Device, wait: boolean, signal?: AbortSignal): Promise<Progress> {
  const { database } = device
  const [cursor = START, open, roster] = await Promise.all([
    read(database, 'cursor'),
    openEvents(database),
    device.roster(),
  ])
  const unconfirmed = open.filter(({ id }) => !Object.hasOwn(cursor.listed, id)).slice(0, limits.pageEvents)
  const known = Object.fromEntries([
    ...unconfirmed.map(({ id }) => [id, '']),
    ...Object.entries(cursor.listed).map(([id, { tag }]) => [id, tag]),
  ])
  const { deletions, statusCursor, linksTag } = cursor
  const seq = roster.hashes.length
  const inbox = await device.call(api.readInbox, { known, seq, deletions, statusCursor, linksTag, wait }, signal)
  await device.sync(inbox.head, signal)

  const next = cursorAfter(cursor, inbox)
  const isSame = JSON.stringify({ ...next, turn: cursor.turn }) === JSON.stringify(cursor)
  if (isSame && inbox.changed.length + inbox.missing.length + inbox.statuses.length === 0) return 'nothing'
  const [events, statuses] = await Promise.all([
    verifyEvents(device, inbox.changed, signal),
    verifyStatuses(device, inbox.statuses, signal),
  ])

  return commit(database, async (writer) => {
    const { values } = writer
    if ((((await values.get('cursor')) as Cursor | undefined) ?? START).turn !== cursor.turn) return 'overtaken'
    const gap = gapBetween(cursor, next)
    await Promise.all(
      events.map(({ event, body }) => writer.changeEvent(event.id, (stored) => merge(stored, event), body)),
    )
    await Promise.all(inbox.deleted.map(writer.deleteEvent))
    // What the relay has lost stays in this device's history. It opens again if its machine sends it again.
    await Promise.all(
      inbox.missing.map((id) => writer.changeEvent(id, (event) => event && { ...event, state: 'noted', tag: '' })),
    )
    for (const { place, status } of statuses) await writer.setStatus(place, status)
    if (gap) await changeGaps(writer, (gaps) => [gap, ...gaps])
    await values.put(next, 'cursor')
    return 'stored'
  })
}

/** Fetches one page of the history that is missing. Resolves to false when none is. */
export async function fillGap(device: Device): Promise<boolean> {
  const { database } = device
  const [gap] = (await read(database, 'gaps')) ?? []
  if (!gap) return false
  const { events: records } = await device.call(api.readHistory, { before: gap.before })
  const { store } = database.transaction('events')
  const stored = await Promise.all(records.map(({ id }) => store.get(id)))
  const events = await verifyEvents(
    device,
    records.filter(({ tag }, index) => stored[index]?.tag !== tag),
  )
  const last = records[limits.pageEvents - 1]
  const goesOn = last && last.createdAt >= gap.floor && last.id !== gap.before.id
  const rest = goesOn ? [{ ...gap, before: { id: last.id, createdAt: last.createdAt } }] : []

  await commit(database, async (writer) => {
    await Promise.all(
      events.map(({ event, body }) =>
        // `catchUp` follows open events, and may have seen this one close since the page was read.
        writer.changeEvent(
          event.id,
          (known) => (known?.tag && isOpen(event.state) ? known : merge(known, event)),
          body,
        ),
      ),
    )
    await changeGaps(writer, (gaps) => gaps.flatMap((other) => (other.before.id === gap.before.id ? rest : [other])))
  })
  return true
}

/** Stores an event that came by push, unless more is known of it already. Resolves to nothing if it was deleted. */
export function storePushed(database: Database, { machine, ...opened }: Incoming): Promise<StoredEvent | undefined> {
  const state = opened.preview.request || opened.preview.urgency === 'high' ? 'waiting' : 'noted'
  const fresh: StoredEvent = { ...opened, machine: machine.id, state, reachable: true, tag: '', createdAt: Date.now() }
  return commit(database, (writer) => writer.changeEvent(fresh.id, (stored) => stored ?? fresh))
}

async function changeGaps({ values }: Writer, change: (gaps: Gap[]) => Gap[]): Promise<void> {
  await values.put(change(((await values.get('gaps')) as Gap[] | undefined) ?? []), 'gaps')
}

function cursorAfter(cursor: Cursor, inbox: Inbox): Cursor {
  const { open, newest, changed, deletions, statusCursor, links, linksTag } = inbox
  // Records that fail verification are listed too, or the relay would send them without end.
  const records = new Map([
    ...Object.entries(cursor.listed),
    ...changed.map(({ id, tag, createdAt }) => [id, { tag, createdAt }] as const),
  ])
  const wanted = new Set([...open.slice(0, limits.openEvents), ...newest.slice(0, limits.pageEvents)])
  const listed = Object.fromEntries([...records].filter(([id]) => wanted.has(id)))
  return { turn: cursor.turn + 1, listed, page: newest, deletions, statusCursor, links, linksTag }
}

/** Unless the new page reaches down into the old one, events may lie between the two. */
function gapBetween(old: Cursor, next: Cursor): Gap | undefined {
  const id = next.page[limits.pageEvents - 1] ?? ''
  const createdAt = next.listed[id]?.createdAt
  const floor = old.listed[old.page[limits.pageEvents - 1] ?? '']?.createdAt ?? 0
  if (createdAt === undefined || createdAt < floor || old.page.includes(id)) return undefined
  return { before: { id, createdAt }, floor }
}
