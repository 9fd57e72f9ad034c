// Work on the database as a whole, which a page does when it opens.
import { limits } from '#protocol'
import { type Database, read } from '../device/database.ts'
import { commit } from './commit.ts'
import { dropDraft, eventsWithDrafts } from './drafts.ts'
import { byConversation, placesWithEvents } from './queries.ts'

const EVENTS_PER_STEP = 500

export async function writeMissingSummaries(database: Database): Promise<void> {
  if (!(await read(database, 'lacksSummaries'))) return
  const places = await placesWithEvents(byConversation(database))
  await commit(database, ({ touch, values }) => {
    places.forEach(touch)
    return values.delete('lacksSummaries')
  })
}

/** Erases what is past the history limit, in steps short enough to hold no request up. */
export async function pruneHistory(database: Database): Promise<void> {
  // The newest event counts too, so that a device whose clock is ahead erases nothing.
  const newest = await database.transaction('events').store.index('createdAt').openKeyCursor(null, 'prev')
  const limit = Math.min(newest?.key ?? 0, Date.now()) - limits.historyMs
  for (let isDone = false; !isDone; ) {
    const events = await database.getAllFromIndex('events', 'createdAt', IDBKeyRange.upperBound(limit), EVENTS_PER_STEP)
    // The signed time must be old as well, so that a relay whose clock is behind erases nothing either.
    const old = events.filter(({ preview }) => preview.at < limit)
    if (old.length > 0) await commit(database, (writer) => Promise.all(old.map(({ id }) => writer.deleteEvent(id))))
    isDone = old.length === 0
  }

  const transaction = database.transaction(['summaries', 'deleted'], 'readwrite')
  const summaries = transaction.objectStore('summaries')
  const stale = (await summaries.getAll()).filter(({ latest, statusAt }) => !latest && statusAt > 0 && statusAt < limit)
  await Promise.all(stale.map(({ key }) => summaries.delete(key)))
  let note = await transaction.objectStore('deleted').index('revision').openCursor()
  for (; note && note.value.at < limit; note = await note.continue()) await note.delete()
  await transaction.done

  // The service worker also deletes events, and cannot reach their drafts.
  for (const id of eventsWithDrafts()) if (!(await database.count('events', id))) dropDraft(id)
}
