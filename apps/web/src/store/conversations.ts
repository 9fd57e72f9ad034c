import type { Context, Roster } from '#protocol'
import { needsUser, type StoredEvent, statusOf } from './stored-event.ts'

export type Activity = 'waiting' | 'working' | 'failed' | 'done'

export interface Conversation {
  key: string
  machine: string
  thread: string
  /** Oldest first, by the machine's clock, since hooks race on their way to the relay. */
  events: StoredEvent[]
  latest: StoredEvent
  context: Context
  prompt: string | undefined
  activity: Activity
}

export interface Group {
  key: string
  machine: string
  project: string | undefined
  conversations: Conversation[]
}

/** It names the machine too, so that no machine can write into another's conversation. */
export const conversationKey = ({ machine, preview }: StoredEvent): string => `${machine}.${preview.thread}`

/** Those that wait come first, and then the most recent. */
export function conversationsOf(events: Iterable<StoredEvent>, roster: Roster): Conversation[] {
  const waits = ({ activity }: Conversation): number => Number(activity === 'waiting')
  return groupBy(events, conversationKey)
    .map(([key, own]): Conversation => {
      own.sort((a, b) => a.preview.at - b.preview.at || a.createdAt - b.createdAt)
      const latest = own.at(-1) as StoredEvent
      return {
        key,
        machine: latest.machine,
        thread: latest.preview.thread,
        events: own,
        latest,
        context: latest.preview.context,
        prompt: own.findLast(({ preview }) => preview.kind === 'working' && preview.text)?.preview.text,
        activity: own.some((event) => needsUser(event, roster)) ? 'waiting' : activityAfter(latest, roster),
      }
    })
    .sort((a, b) => waits(b) - waits(a) || b.latest.createdAt - a.latest.createdAt)
}

export function byProject(conversations: Conversation[]): Group[] {
  return groupBy(conversations, ({ machine, context }) => `${machine} ${context.project ?? ''}`).map(([key, own]) => {
    const [{ machine, context }] = own
    return { key, machine, project: context.project, conversations: own }
  })
}

const NEWS_MS = 12 * 60 * 60_000

/** What rang lately and is unread, newest first: every script's message, and of the rest each conversation's last word. */
export function newsOf(conversations: Conversation[], now: number): StoredEvent[] {
  return conversations
    .flatMap(({ events }) => {
      const last = events.findLast(({ preview }) => preview.kind !== 'ended')
      return events.filter((event) => event === last || event.preview.kind === 'message')
    })
    .filter(({ preview, seen, createdAt }) => preview.urgency === 'normal' && !seen && now - createdAt < NEWS_MS)
    .sort((a, b) => b.createdAt - a.createdAt)
}

function activityAfter(event: StoredEvent, roster: Roster): Activity {
  const { kind, request } = event.preview
  const status = statusOf(event, roster)
  if (kind === 'failed') return 'failed'
  if (Object.hasOwn(roster.removed, event.machine)) return 'done'
  if (kind === 'working') return 'working'
  if (kind === 'finished') return status === 'delivered' ? 'working' : 'done'
  const decision = event.answer?.decision
  const hasStopped =
    status === 'expired' || event.receipt?.reason === 'gone' || (decision?.kind === 'deny' && decision.stop)
  return request && kind !== 'confirm' && !hasStopped ? 'working' : 'done'
}

function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): [string, [Item, ...Item[]]][] {
  const groups = new Map<string, [Item, ...Item[]]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return [...groups]
}
