import { batch, computed, type ReadonlySignal, signal } from '@preact/signals'
import { type Assertion, anyMember, api, type Decision, hasCode, limits, type Roster, sendAnswer } from '#protocol'
import { type Device, nameOf } from '../device/device.ts'
import { type Conversation, conversationsOf } from './conversations.ts'
import { dropDraft } from './drafts.ts'
import { asIncoming, changeEvent, forgetEvents, newestEvents, openEvents } from './records.ts'
import { needsUser, type StoredEvent, statusOf } from './stored-event.ts'

/** The stored events and the roster, as the screens read them. */
export interface Store {
  roster: ReadonlySignal<Roster>
  events: ReadonlySignal<ReadonlyMap<string, StoredEvent>>
  conversations: ReadonlySignal<Conversation[]>
  /** What needs the user, oldest first. */
  waiting: ReadonlySignal<StoredEvent[]>
  hasMachine: ReadonlySignal<boolean>
  nameOf(member: string): string
  setRoster(roster: Roster): Promise<void>
  show(changed: StoredEvent[], deleted?: string[]): void
  /** Picks up an event that the service worker stored. */
  recall(id: string): Promise<void>
  /** Loads the history that the first screen did not need, and drops what is past its time. */
  loadRest(): Promise<void>
  answer(event: StoredEvent, decision: Decision, assertion?: Assertion): Promise<void>
  markSeen(event: StoredEvent): Promise<void>
  dismiss(event: StoredEvent): Promise<void>
  deleteEvent(event: StoredEvent): Promise<void>
  deleteConversation(conversation: Conversation): Promise<void>
}

const FIRST_SCREEN_EVENTS = 100

export async function openStore(device: Device): Promise<Store> {
  const { database } = device
  const roster = signal(await device.roster())
  const names = signal(new Map<string, string>())
  const events = signal(new Map<string, StoredEvent>())

  async function change(id: string, changes: Partial<StoredEvent>): Promise<void> {
    const event = await changeEvent(database, id, (stored) => stored && { ...stored, ...changes })
    if (event) store.show([event])
  }

  async function forget(ids: string[]): Promise<void> {
    await forgetEvents(database, ids)
    store.show([], ids)
  }

  const store: Store = {
    roster,
    events,
    conversations: computed(() => conversationsOf(events.value.values(), roster.value)),
    waiting: computed(() =>
      [...events.value.values()]
        .filter((event) => needsUser(event, roster.value))
        .sort((a, b) => a.createdAt - b.createdAt),
    ),
    hasMachine: computed(() => roster.value.members.some(({ role }) => role === 'machine')),
    nameOf: (member) => names.value.get(member) ?? '',

    async setRoster(next) {
      if (names.value.size > 0 && next.hashes.length <= roster.value.hashes.length) return
      const named = await Promise.all(
        [...next.members, ...Object.values(next.removed)].map(
          async (member) => [member.id, names.value.get(member.id) ?? (await nameOf(device, member))] as const,
        ),
      )
      if (next.hashes.length < roster.value.hashes.length) return
      batch(() => {
        names.value = new Map(named)
        roster.value = next
      })
    },

    show(changed, deleted = []) {
      if (changed.length + deleted.length === 0) return
      const next = new Map(events.value)
      for (const event of changed) {
        next.set(event.id, event)
        if (event.preview.request && statusOf(event, roster.value) === 'delivered') dropDraft(event.id)
      }
      for (const id of deleted) {
        next.delete(id)
        dropDraft(id)
      }
      events.value = next
      if (changed.some(({ machine }) => !anyMember(roster.value, machine))) void device.roster().then(store.setRoster)
    },

    async recall(id) {
      const event = await database.get('events', id)
      if (event) store.show([event])
    },

    async loadRest() {
      const all = await database.getAll('events')
      store.show(all.filter(({ id }) => !events.value.has(id)))
      // Measured from the newest event too, so that a clock that is ahead erases nothing.
      const newest = all.reduce((time, { createdAt }) => Math.max(time, createdAt), 0)
      const limit = Math.min(newest, Date.now()) - limits.historyMs
      await forget(all.filter(({ createdAt }) => createdAt < limit).map(({ id }) => id))
    },

    answer: (event, decision, assertion) => sendAnswer(device, asIncoming(event, roster.value), decision, assertion),
    markSeen: (event) => change(event.id, { seen: true }),

    async dismiss({ id }) {
      await device.call(api.dismissEvent, { id })
      await change(id, { seen: true, state: 'noted' })
    },

    async deleteEvent({ id }) {
      await device.call(api.deleteEvent, { id }).catch(unlessGone)
      await forget([id])
    },

    async deleteConversation({ thread, events: own }) {
      await device.call(api.deleteThread, { id: thread }).catch(unlessGone)
      await forget(own.map(({ id }) => id))
    },
  }

  const [open, recent] = await Promise.all([
    openEvents(database),
    newestEvents(database, FIRST_SCREEN_EVENTS),
    store.setRoster(roster.value),
  ])
  store.show([...open, ...recent])
  return store
}

function unlessGone(error: unknown): void {
  if (!hasCode(error, 'unknown_event', 'event_deleted')) throw error
}
