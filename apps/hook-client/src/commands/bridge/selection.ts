import { parseDuration } from '../../system/duration.ts'
import { commaSeparated, DEFAULT_PRIORITY } from '../scripts/message.ts'
import { type Given, priorityOf } from './parameters.ts'
import { Refusal } from './refusal.ts'
import { type Entry, nowInSeconds } from './topics.ts'

/** Whether an entry passes a subscriber's filters: any of the priorities, and all of the rest. Throws a `Refusal`. */
export function filterOf(given: Given): (entry: Entry) => boolean {
  const priorities = commaSeparated(given.priority ?? '').map(priorityOf)
  const tags = commaSeparated(given.tags ?? '')
  return (entry) =>
    (['id', 'message', 'title'] as const).every(
      (field) => given[field] === undefined || given[field] === entry[field],
    ) &&
    (priorities.length === 0 || priorities.includes(entry.priority ?? DEFAULT_PRIORITY)) &&
    tags.every((tag) => entry.tags?.includes(tag))
}

/** The entries of these topics that `since` asks for. Throws a `Refusal`. */
export function selectSince(all: Entry[], topics: string[], since: string): Entry[] {
  const ofTopics = (entries: Entry[]): Entry[] => entries.filter(({ topic }) => topics.includes(topic))
  if (since === 'none') return []
  if (since === 'all') return ofTopics(all)
  if (since === 'latest') {
    const latest = new Map(all.map((entry) => [entry.topic, entry]))
    return ofTopics(all).filter((entry) => latest.get(entry.topic) === entry)
  }
  // An id that the cache has forgotten is older than all that it holds.
  if (/^[\w-]{12}$/.test(since)) return ofTopics(all.slice(all.findIndex(({ id }) => id === since) + 1))
  const earliest = /^\d+$/.test(since) ? Number(since) : nowInSeconds() - secondsOf(since)
  return ofTopics(all).filter(({ time }) => time >= earliest)
}

/** From a duration of one or more parts, such as 10m or 1h30m. */
function secondsOf(duration: string): number {
  try {
    return duration.split(/(?<=[a-z])(?=\d)/).reduce((sum, part) => sum + parseDuration(part) / 1000, 0)
  } catch {
    throw new Refusal('since')
  }
}
