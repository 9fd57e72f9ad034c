import type { Database } from '../device/database.ts'
import type { Store } from './store.ts'
import type { StoredEvent } from './stored-event.ts'

const BATCH = 250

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
export async function search(database: Database, store: Store, query: string, signal: AbortSignal): Promise<Found> {
  const words = fold(query).split(/\s+/).filter(Boolean)
  const inBody = new Map<string, string[]>()
  for (let range: IDBKeyRange | null = null; !signal.aborted; ) {
    const stored = database.transaction('bodies').store
    const keys: string[] = await stored.getAllKeys(range, BATCH)
    const bodies = await stored.getAll(range, BATCH)
    bodies.forEach((body, index) => {
      const text = fold(body.known ? textOf([body.body.subject, body.body.extra]) : body.raw)
      inBody.set(
        keys[index]?.split(' ')[0] ?? '',
        words.filter((word) => text.includes(word)),
      )
    })
    if (keys.length < BATCH) break
    range = IDBKeyRange.lowerBound(keys.at(-1), true)
  }
  const all = [...store.events.value.values()]
  const events = all
    .filter(({ id, machine, preview, answer }) => {
      const text = fold(textOf([store.nameOf(machine), preview.context, preview.title, preview.text, answer?.decision]))
      return words.every((word) => text.includes(word) || inBody.get(id)?.includes(word))
    })
    .sort((a, b) => b.createdAt - a.createdAt)
  return { events, partial: all.filter(({ id }) => !inBody.has(id)) }
}
