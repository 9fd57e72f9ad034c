// The one way in which events and conversations are written, by pages and by the service worker alike.
import type { IDBPObjectStore, StoreNames } from 'idb'
import type { Status, UnsealedBody } from '#protocol'
import type { Database, Schema, StoredEvent, Summary } from '../device/database.ts'
import { announceChange } from './changes.ts'
import { keyOf, placeOf, summarize } from './conversations.ts'
import { END, eventsAfter, eventsUpTo, type Place } from './queries.ts'
import { bodyKey } from './stored-event.ts'

const stores: StoreNames<Schema>[] = ['values', 'events', 'bodies', 'summaries', 'deleted']
/** A summary is made from this many events at each end of its conversation. */
const SAMPLE_EVENTS = 4

/** The writes of one transaction. Awaiting anything else in between would end the transaction early. */
export interface Writer {
  values: IDBPObjectStore<Schema, typeof stores, 'values', 'readwrite'>
  /** Stores what `change` returns, unless that is nothing new or the event was deleted. Resolves to what is stored. */
  changeEvent(
    id: string,
    change: (stored: StoredEvent | undefined) => StoredEvent | undefined,
    body?: UnsealedBody,
  ): Promise<StoredEvent | undefined>
  deleteEvent(id: string): Promise<void>
  /** Keeps the status only if it is the newest so far. Without one, the conversation loses its status. */
  setStatus(place: Place, status: Status | undefined): Promise<void>
  /** Has the conversation's summary written anew. */
  touch(place: Place): void
}

/** Runs `work` in one transaction, brings the summaries of what it touched up to date, and tells the other tabs. */
export async function commit<Result>(database: Database, work: (writer: Writer) => Promise<Result>): Promise<Result> {
  const transaction = database.transaction(stores, 'readwrite')
  const values = transaction.objectStore('values')
  const events = transaction.objectStore('events')
  const bodies = transaction.objectStore('bodies')
  const summaries = transaction.objectStore('summaries')
  const deleted = transaction.objectStore('deleted')
  const touched = new Map<string, Place>()
  const touch = (place: Place): void => void touched.set(keyOf(place), place)

  async function summaryOf(place: Place): Promise<Summary> {
    const key = keyOf(place)
    const { machine, thread } = place
    return (await summaries.get(key)) ?? { key, machine, thread, statusAt: 0, isUnread: false, revision: 0 }
  }

  async function run(): Promise<Result> {
    const revision = (((await values.get('revision')) as number | undefined) ?? 0) + 1
    const result = await work({
      values,
      touch,
      async changeEvent(id, change, body) {
        const [stored, isDeleted] = await Promise.all([events.get(id), deleted.count(id)])
        const next = isDeleted ? undefined : change(stored)
        if (!next || next === stored) return stored
        const event = { ...next, revision }
        touch(placeOf(event))
        await Promise.all([events.put(event), body && bodies.put(body, bodyKey(event))])
        return event
      },
      async deleteEvent(id) {
        const stored = await events.get(id)
        if (stored) touch(placeOf(stored))
        await Promise.all([
          events.delete(id),
          bodies.delete(IDBKeyRange.bound(`${id} `, `${id}!`)),
          deleted.put({ at: Date.now(), revision }, id),
        ])
      },
      async setStatus(place, status) {
        const summary = await summaryOf(place)
        if (status ? status.at <= summary.statusAt : !summary.status) return
        touch(place)
        await summaries.put({ ...summary, status, statusAt: status?.at ?? summary.statusAt })
      },
    })

    const index = events.index('conversation')
    await Promise.all(
      [...touched.values()].map(async (place) => {
        const [summary, first, last] = await Promise.all([
          summaryOf(place),
          eventsAfter(index, place, [], SAMPLE_EVENTS),
          eventsUpTo(index, place, END, SAMPLE_EVENTS),
        ])
        await summaries.put({ ...summary, ...summarize(first, last), revision })
      }),
    )
    await values.put(revision, 'revision')
    return result
  }

  const [result] = await Promise.all([run(), transaction.done])
  announceChange()
  return result
}
