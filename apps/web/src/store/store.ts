import { batch, computed, type ReadonlySignal, type Signal, signal } from '@preact/signals'
import {
  type Assertion,
  api,
  type Decision,
  everyMember,
  hasCode,
  isOpen,
  limits,
  nameOf,
  type Roster,
  sendAnswer,
} from '#protocol'
import type { Cursor, Summary } from '../device/database.ts'
import type { Device } from '../device/device.ts'
import { commit, type Writer } from './commit.ts'
import { type Conversation, conversationsOf, isFromScript } from './conversations.ts'
import { dropDraft, forgetMessages } from './drafts.ts'
import { byConversation, eventsAfter, openEvents } from './queries.ts'
import { asIncoming } from './records.ts'
import { isAnswerable, needsUser, type StoredEvent, statusOf } from './stored-event.ts'
import { writeMissingSummaries } from './upkeep.ts'

/** A page's view of the database. Writes go only to the database, and only `refresh` changes the view. */
export interface Store {
  roster: ReadonlySignal<Roster>
  /** Rises when any stored event changes, for screens that query the history. */
  revision: ReadonlySignal<number>
  /** The events that are open, that were open while this page lived, or that were recalled. */
  events: ReadonlySignal<ReadonlyMap<string, StoredEvent>>
  conversations: ReadonlySignal<Conversation[]>
  /** What needs the user: first what can be answered here and last what scripts have told, each oldest first. */
  waiting: ReadonlySignal<StoredEvent[]>
  /** The links that are online. It is empty while the page is out of touch with the relay. */
  links: ReadonlySignal<Cursor['links']>
  isInTouch: Signal<boolean>
  hasMachine: ReadonlySignal<boolean>
  nameOf(member: string): string
  /** Reads what has been written since the last time, by this page or by anyone else. */
  refresh(): Promise<void>
  /** Adds a stored event to `events`. */
  recall(id: string): Promise<void>
  answer(event: StoredEvent, decision: Decision, assertion?: Assertion): Promise<void>
  markSeen(events: StoredEvent[]): Promise<void>
  dismiss(...events: StoredEvent[]): Promise<void>
  deleteEvent(event: StoredEvent): Promise<void>
  deleteConversation(conversation: Conversation): Promise<void>
}

/** `wanted` are events to recall from the start. */
export async function openStore(device: Device, wanted: string[] = []): Promise<Store> {
  const { database } = device
  const [firstRoster] = await Promise.all([device.roster(), writeMissingSummaries(database)])
  const roster = signal(firstRoster)
  const names = signal(new Map<string, string>())
  const revision = signal(0)
  const events = signal(new Map<string, StoredEvent>())
  const summaries = signal(new Map<string, Summary>())
  const storedLinks = signal<Cursor['links']>([])
  const isInTouch = signal(true)
  const recalled = new Set(wanted)
  let readUpTo = -1
  let refreshing = Promise.resolve()

  /** The roster with its members' names, unless it is the one that is shown. */
  async function readMembers(isFirst: boolean): Promise<{ roster: Roster; names: Map<string, string> } | undefined> {
    const next = await device.roster()
    if (!isFirst && next.hashes.at(-1) === roster.value.hashes.at(-1)) return undefined
    const naming = everyMember(next).map(async (member) => [member.id, await nameOf(device.self, member)] as const)
    return { roster: next, names: new Map(await Promise.all(naming)) }
  }

  async function readChanges(): Promise<void> {
    const isFirst = readUpTo < 0
    const since = IDBKeyRange.lowerBound(readUpTo, true)
    const lacking = [...recalled].filter((id) => !events.value.has(id))
    const transaction = database.transaction(['values', 'events', 'summaries', 'deleted'])
    const values = transaction.objectStore('values')
    const stored = transaction.objectStore('events')
    const [now = 0, cursor, changedSummaries, changed, deleted, found, members] = await Promise.all([
      values.get('revision') as Promise<number | undefined>,
      values.get('cursor') as Promise<Cursor | undefined>,
      transaction.objectStore('summaries').index('revision').getAll(since),
      isFirst ? openEvents(database) : stored.index('revision').getAll(since),
      isFirst ? [] : transaction.objectStore('deleted').index('revision').getAllKeys(since),
      Promise.all(lacking.map((id) => stored.get(id))),
      readMembers(isFirst),
    ])

    const kept = [
      ...changed.filter(({ id, state }) => isOpen(state) || events.value.has(id)),
      ...found.flatMap((one) => one ?? []),
    ]
    const answered = changed.filter(
      (event) => event.answer?.device === device.self.id && statusOf(event, roster.value) === 'delivered',
    )
    for (const id of [...deleted, ...answered.map(({ id }) => id)]) dropDraft(id)
    for (const { key, status, latest } of changedSummaries) if (!status && !latest) forgetMessages(device.database, key)
    batch(() => {
      if (members) {
        names.value = members.names
        roster.value = members.roster
      }
      if (kept.length + deleted.length > 0) {
        const next = new Map([...events.value, ...kept.map((event) => [event.id, event] as const)])
        for (const id of deleted) next.delete(id)
        events.value = next
      }
      if (changedSummaries.length > 0)
        summaries.value = new Map([...summaries.value, ...changedSummaries.map((one) => [one.key, one] as const)])
      if (JSON.stringify(cursor?.links ?? []) !== JSON.stringify(storedLinks.value))
        storedLinks.value = cursor?.links ?? []
      if (changed.length + deleted.length > 0) revision.value++
    })
    readUpTo = now
  }

  /** One at a time, so that an older reading can never replace a newer one. */
  function refresh(): Promise<void> {
    refreshing = refreshing.then(readChanges, readChanges)
    return refreshing
  }

  async function write(work: (writer: Writer) => Promise<unknown>): Promise<void> {
    await commit(database, work)
    await refresh()
  }

  function change(list: StoredEvent[], changes: (stored: StoredEvent) => Partial<StoredEvent>): Promise<void> {
    const changed = (stored?: StoredEvent): StoredEvent | undefined => stored && { ...stored, ...changes(stored) }
    return write((writer) => Promise.all(list.map(({ id }) => writer.changeEvent(id, changed))))
  }

  const links = computed(() => (isInTouch.value ? storedLinks.value : []))
  const waiting = computed(() => {
    const rankOf = (event: StoredEvent): number =>
      isAnswerable(event, roster.value) ? 0 : isFromScript(event.preview) && !event.preview.request ? 2 : 1
    return [...events.value.values()]
      .filter((event) => needsUser(event, roster.value))
      .sort((a, b) => rankOf(a) - rankOf(b) || a.preview.at - b.preview.at)
  })

  await refresh()
  return {
    roster,
    revision,
    events,
    waiting,
    links,
    isInTouch,
    refresh,
    conversations: computed(() =>
      conversationsOf(summaries.value.values(), { roster: roster.value, waiting: waiting.value, links: links.value }),
    ),
    hasMachine: computed(() => roster.value.members.some(({ role }) => role === 'machine')),
    nameOf: (member) => names.value.get(member) ?? '',

    async recall(id) {
      recalled.add(id)
      if (!events.value.has(id)) await refresh()
    },

    answer: (event, decision, assertion) => sendAnswer(device, asIncoming(event, roster.value), decision, assertion),

    async markSeen(shown) {
      const unread = shown.filter(({ preview, seen }) => preview.urgency !== 'none' && !preview.request && !seen)
      if (unread.length === 0) return
      await change(unread, () => ({ seen: true }))
      // A ring that is still held back is pointless now. If the relay is not told, it merely rings.
      const held = unread.filter(({ state, createdAt }) => state === 'noted' && createdAt > Date.now() - limits.holdMs)
      await Promise.allSettled(held.map(({ id }) => device.call(api.dismissEvent, { id })))
    },

    async dismiss(...list) {
      const results = await Promise.allSettled(list.map(({ id }) => device.call(api.dismissEvent, { id })))
      const dismissed = list.filter((_, index) => results[index]?.status === 'fulfilled')
      // The relay keeps a request open if its link is back, so a newer word of the relay's about the event stands.
      const tags = new Map(dismissed.map(({ id, tag }) => [id, tag]))
      await change(dismissed, ({ id, tag, state }) => ({ seen: true, state: tag === tags.get(id) ? 'noted' : state }))
      for (const result of results) if (result.status === 'rejected') throw result.reason
    },

    async deleteEvent({ id }) {
      await device.call(api.deleteEvent, { id }).catch(unlessGone)
      await write((writer) => writer.deleteEvent(id))
    },

    async deleteConversation(conversation) {
      // Listed first, so that an event that comes just after the deletion is kept here as it is at the relay.
      const own = await eventsAfter(byConversation(database), conversation, [])
      await device.call(api.deleteThread, { id: conversation.thread }).catch(unlessGone)
      await write((writer) =>
        Promise.all([...own.map(({ id }) => writer.deleteEvent(id)), writer.setStatus(conversation, undefined)]),
      )
    },
  }
}

function unlessGone(error: unknown): void {
  if (!hasCode(error, 'unknown_event', 'event_deleted')) throw error
}
