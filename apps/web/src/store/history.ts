// How screens read history: they ask for a stretch of it, and get it anew whenever it changes.
import { useEffect, useState } from 'preact/hooks'
import type { Database } from '../device/database.ts'
import { byConversation, END, eventsAfter, eventsUpTo, type Place, positionOf } from './queries.ts'
import { type StoredEvent, timeOf } from './stored-event.ts'

export interface Stretch {
  events: StoredEvent[]
  hasOlder: boolean
  hasNewer: boolean
}

/** The events of a conversation around one of them, or else its newest. Oldest first. */
export async function readAround(
  database: Database,
  place: Place,
  { anchor, older, newer }: { anchor: string | undefined; older: number; newer: number },
): Promise<Stretch> {
  const event = await database.get('events', anchor ?? '')
  const position = event ? positionOf(event) : END
  const index = byConversation(database)
  const [before, after] = await Promise.all([
    eventsUpTo(index, place, position, older + 1),
    eventsAfter(index, place, position, newer + 1),
  ])
  return {
    events: [...before.slice(-older), ...after.slice(0, newer)],
    hasOlder: before.length > older,
    hasNewer: after.length > newer,
  }
}

/** The newest events of several conversations together, newest first. */
export async function readNewest(database: Database, places: Place[], count: number): Promise<Stretch> {
  const index = byConversation(database)
  const all = (await Promise.all(places.map((place) => eventsUpTo(index, place, END, count + 1)))).flat()
  all.sort((a, b) => timeOf(b) - timeOf(a))
  return { events: all.slice(0, count), hasOlder: all.length > count, hasNewer: false }
}

/** Reads again when `inputs` change. An event that has not changed stays the same object, so it is not drawn again. */
export function useStretch(read: () => Promise<Stretch> | undefined, inputs: unknown[]): Stretch | undefined {
  const [stretch, setStretch] = useState<Stretch>()
  useEffect(() => {
    let isCurrent = true
    void read()?.then((next) => {
      if (isCurrent) setStretch((shown) => ({ ...next, events: reuse(shown?.events ?? [], next.events) }))
    })
    return () => {
      isCurrent = false
    }
  }, inputs)
  return stretch
}

function reuse(shown: StoredEvent[], next: StoredEvent[]): StoredEvent[] {
  const byId = new Map(shown.map((event) => [event.id, event]))
  return next.map((event) => {
    const same = byId.get(event.id)
    return same && same.revision === event.revision ? same : event
  })
}
