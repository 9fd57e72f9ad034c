import {
  anyMember,
  api,
  type EventRecord,
  hasCode,
  type Incoming,
  type Member,
  type OpenedBody,
  openPreview,
  openReceipt,
  openStates,
  type Roster,
  readAnswer,
} from '#protocol'
import type { Database } from '../device/database.ts'
import type { Device } from '../device/device.ts'
import { openShowable } from './open-body.ts'
import { merge, type StoredEvent } from './stored-event.ts'

/** Verifies what the relay sent, and stores what is genuine. Resolves to those events as they now stand. */
export async function storeRecords(device: Device, records: EventRecord[]): Promise<StoredEvent[]> {
  if (records.length === 0) return []
  const roster = await device.roster()
  // However many records name a newer head, the relay is asked for it once.
  let newer: Promise<Roster> | undefined
  async function genuine<T>(open: (roster: Roster) => Promise<T>): Promise<T | undefined> {
    try {
      return await open(roster)
    } catch (error) {
      if (!hasCode(error, 'old_head')) return undefined
      newer ??= device.sync()
      return open(await newer).catch(() => undefined)
    }
  }

  const opened = await Promise.all(
    records.map(async (record) => {
      const { self } = device
      const event = await genuine((at) => openPreview(self, at, record))
      if (!event) return []
      const {
        id,
        state,
        reachable,
        tag,
        createdAt,
        answer: sealedAnswer,
        receipt: sealedReceipt,
        body: sealedBody,
      } = record
      const [answer, receipt, body] = await Promise.all([
        sealedAnswer && genuine((at) => readAnswer(self, at, event, sealedAnswer)),
        sealedReceipt && genuine((at) => openReceipt(self, at, event, sealedReceipt)),
        sealedBody ? genuine(() => openShowable(event, sealedBody)) : undefined,
      ])
      const fresh: StoredEvent = {
        ...event,
        ...{ id, state, reachable, tag, createdAt, receipt },
        machine: event.machine.id,
        answer: answer && { device: answer.device.id, decision: answer.decision, at: answer.at, hash: answer.hash },
      }
      return [{ fresh, body }]
    }),
  )

  const transaction = device.database.transaction(['events', 'bodies'], 'readwrite')
  const events = transaction.objectStore('events')
  const stored = await Promise.all(
    opened.flat().map(async ({ fresh, body }) => {
      const event = merge(await events.get(fresh.id), fresh)
      void events.put(event)
      if (body) void transaction.objectStore('bodies').put(body, bodyKey(fresh))
      return event
    }),
  )
  await transaction.done
  return stored
}

/** Changes one stored event in a single transaction. Resolves to undefined when there is none to store. */
export async function changeEvent(
  database: Database,
  id: string,
  change: (stored: StoredEvent | undefined) => StoredEvent | undefined,
): Promise<StoredEvent | undefined> {
  const { store, done } = database.transaction('events', 'readwrite')
  const event = change(await store.get(id))
  await Promise.all([event && store.put(event), done])
  return event
}

export async function forgetEvents(database: Database, ids: string[]): Promise<void> {
  const transaction = database.transaction(['events', 'bodies'], 'readwrite')
  for (const id of ids) {
    void transaction.objectStore('events').delete(id)
    void transaction.objectStore('bodies').delete(IDBKeyRange.bound(`${id} `, `${id}!`))
  }
  await transaction.done
}

export async function openEvents(database: Database): Promise<StoredEvent[]> {
  return (await Promise.all(openStates.map((state) => database.getAllFromIndex('events', 'state', state)))).flat()
}

export async function newestEvents(database: Database, count: number): Promise<StoredEvent[]> {
  const index = database.transaction('events').store.index('createdAt')
  const oldest = await (await index.openKeyCursor(null, 'prev'))?.advance(count)
  return index.getAll(oldest ? IDBKeyRange.lowerBound(oldest.key) : null)
}

/** It holds the body's hash, so that another event under the same id can never lend its body to this one. */
export const bodyKey = ({ id, preview }: StoredEvent): string => `${id} ${preview.body}`

/** From storage, or else from the relay. */
export async function loadBody(device: Device, event: StoredEvent): Promise<OpenedBody> {
  const stored = await device.database.get('bodies', bodyKey(event))
  if (stored) return stored
  const body = await openShowable(event, (await device.call(api.readBody, { id: event.id })).body)
  await device.database.put('bodies', body, bodyKey(event))
  return body
}

export function asIncoming(event: StoredEvent, roster: Roster): Incoming {
  return { ...event, machine: anyMember(roster, event.machine) as Member }
}
