// Reading the stored history. Nothing here loads more of it than was asked for.
import type { IDBPIndex, StoreNames } from 'idb'
import { type EventRecord, openStates } from '#protocol'
import type { Database, Schema, StoredEvent, Summary } from '../device/database.ts'

export type Place = Pick<Summary, 'machine' | 'thread'>
/** Where an event stands in its conversation: by the machine's clock, and then by its arrival at the relay. */
export type Position = [at: number, createdAt: EventRecord['createdAt']]
type ByConversation = IDBPIndex<Schema, StoreNames<Schema>[], 'events', 'conversation', IDBTransactionMode>

export const END: Position = [Infinity, Infinity]
export const positionOf = ({ preview, createdAt }: StoredEvent): Position => [preview.at, createdAt]

export function byConversation(database: Database): ByConversation {
  const stores: StoreNames<Schema>[] = ['events']
  return database.transaction(stores).objectStore('events').index('conversation')
}

export async function openEvents(database: Database): Promise<StoredEvent[]> {
  const index = database.transaction('events').store.index('state')
  return (await Promise.all(openStates.map((state) => index.getAll(state)))).flat()
}

/** The last `count` events up to and including a position, oldest first. Events that tie with the first come too. */
export async function eventsUpTo(
  index: ByConversation,
  { machine, thread }: Place,
  last: Position,
  count: number,
): Promise<StoredEvent[]> {
  const upper = [machine, thread, ...last]
  const whole = IDBKeyRange.bound([machine, thread], upper)
  const newest = await index.openKeyCursor(whole, 'prev')
  const first = count > 1 ? await newest?.advance(count - 1) : newest
  return index.getAll(first ? IDBKeyRange.bound(first.key, upper) : whole)
}

/** The first `count` events after a position, or from the conversation's start, oldest first. */
export function eventsAfter(
  index: ByConversation,
  { machine, thread }: Place,
  after: Position | [],
  count?: number,
): Promise<StoredEvent[]> {
  return index.getAll(IDBKeyRange.bound([machine, thread, ...after], [machine, thread, []], true), count)
}

/** Every conversation that has an event, found by jumping from one to the next. */
export async function placesWithEvents(index: ByConversation): Promise<Place[]> {
  const places: Place[] = []
  for (let cursor = await index.openKeyCursor(); cursor; ) {
    const [machine, thread] = cursor.key
    places.push({ machine, thread })
    cursor = await cursor.continue([machine, thread, ...END])
  }
  return places
}
