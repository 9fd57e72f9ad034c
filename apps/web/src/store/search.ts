import type { Database } from '../device/database.ts'
import { bodyKey, type StoredEvent, timeOf } from './stored-event.ts'

const BATCH = 500

export interface Found {
  events: StoredEvent[]
  /** Those whose body was too large to come unasked, and of which only the preview could be searched. */
  partial: StoredEvent[]
}

const fold = (text: string): string => text.normalize('NFKC').toLowerCase()

/** Every string in a value, without the field names that `JSON.stringify` would add. */
function textOf(value: unknown): string {
  if (typeof value === 'string') return value
  return typeof value === 'object' && value ? Object.values(value).map(textOf).join('\n') : ''
}

/** The events that hold every word of the query, in any case or width, newest first. It reads the stored bodies too. */
export async function search(
  database: Database,
  nameOf: (member: string) => string,
  query: string,
  signal: AbortSignal,
): Promise<Found> {
  const words = fold(query).split(/\s+/).filter(Boolean)
  const found: Found = { events: [], partial: [] }
  for (let after = ''; ; ) {
    signal.throwIfAborted()
    const transaction = database.transaction(['events', 'bodies'])
    const events = await transaction.objectStore('events').getAll(IDBKeyRange.lowerBound(after, true), BATCH)
    const last = events.at(-1)?.id
    if (!last) break
    const range = IDBKeyRange.bound(`${after}!`, `${last}!`)
    const stored = transaction.objectStore('bodies')
    const [keys, values] = await Promise.all([stored.getAllKeys(range), stored.getAll(range)])
    const bodies = new Map(keys.map((key, index) => [key, values[index]]))
    for (const event of events) {
      const { machine, preview, answer } = event
      const body = bodies.get(bodyKey(event))
      const whole = body?.known ? [body.body.subject, body.body.extra] : body?.raw
      const text = fold(
        textOf([nameOf(machine), preview.context, preview.title, preview.text, answer?.decision, whole]),
      )
      if (words.every((word) => text.includes(word))) found.events.push(event)
      if (!body) found.partial.push(event)
    }
    after = last
  }
  found.events.sort((a, b) => timeOf(b) - timeOf(a))
  return found
}
