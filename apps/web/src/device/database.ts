import { type DBSchema, type IDBPDatabase, openDB } from 'idb'
import type {
  Bytes,
  Decision,
  EventRecord,
  Keys,
  Membership,
  Preferences,
  Preview,
  Receipt,
  Roster,
  Self,
  Status,
  UnsealedBody,
} from '#protocol'
import type { Language } from '../language/language.ts'

/** What this device decides for itself. What the relay must apply is in `Preferences`. */
export interface Settings {
  language?: Language | undefined
  hideDetails?: boolean
  /** Unset means on for a computer and off for a phone, whose buttons may work while it is locked. */
  allowOnNotifications?: boolean
  /** Unset until the user has been asked. */
  notifications?: boolean
  /** The user has turned down Home's offer to install the app. */
  declinesInstall?: boolean
  /** The quiet hours that were last in force, for when they are switched on again. */
  quietHours?: Preferences['quietHours']
}

/** An event after verification. `state`, `reachable`, `tag` and `createdAt` are the relay's word; the rest is signed. */
export interface StoredEvent extends Pick<EventRecord, 'id' | 'state' | 'reachable' | 'tag' | 'createdAt'> {
  machine: string
  preview: Preview
  contentKey: Bytes
  answer?: { device: string; decision: Decision; at: number; hash: string } | undefined
  receipt?: Receipt | undefined
  /** The user has read it on this device. */
  seen?: boolean | undefined
  /** The revision of the database that last changed it. */
  revision?: number
}

/** All that a list needs of one conversation, so that showing the list reads no history. */
export interface Summary {
  key: string
  machine: string
  thread: string
  status?: Status | undefined
  /** The time of the newest status that was ever stored, which keeps an older one from coming back. */
  statusAt: number
  firstPrompt?: string | undefined
  /** Its newest event. Without that and without a status, the conversation was deleted. */
  latest?: Pick<Preview, 'kind' | 'title' | 'text' | 'at' | 'context'> | undefined
  /** The last thing in it that rang has not been read on this device. */
  isUnread: boolean
  revision: number
}

/** What the relay has told this device so far. */
export interface Cursor {
  /** Rises with each response that is stored. A response is discarded if this has changed since its request was sent. */
  turn: number
  /** The open events and the newest page, by id. */
  listed: Record<string, Pick<EventRecord, 'tag' | 'createdAt'>>
  /** The ids of the newest page, newest first. */
  page: string[]
  deletions: number
  statusCursor: number
  links: { id: string; machine: string }[]
  linksTag: string
}

/** A stretch of history in which events may be missing here: from just before an event, down to the time `floor`. */
export interface Gap {
  before: Pick<EventRecord, 'id' | 'createdAt'>
  floor: number
}

/** A message that was typed into a notification. As a `draft` it has not left this device. */
export interface Reply {
  conversation: string
  id: string
  text: string
  at: number
  after: number
  state: 'draft' | 'unconfirmed' | 'queued' | 'taken' | 'refused'
  reason?: string | undefined
}

/** A member that this device has added, and that may not have finished pairing. */
export interface Added {
  signKey: string
  at: number
  /** The check characters, for as long as they are shown. */
  check?: string | undefined
}

/** A file that waits in a message box. */
export interface Attachment {
  name: string
  type: string
  bytes: Bytes
}

interface Values {
  /** The files in the message box of the conversation with this key. */
  [key: `attachments ${string}`]: Attachment[]
  /** The signing key is kept apart, so that a locked iPhone, which may be unable to read it, can still decrypt. */
  keys: Omit<Keys, 'signer'>
  signer: CryptoKey
  self: Omit<Self, 'keys'>
  /** An account that the relay may have accepted without this device hearing of it. */
  founding: Omit<Membership, 'self'> & { self: Omit<Self, 'keys'>; name: string }
  /** The code of the pairing by which this device is joining an account. */
  joining: string
  added: Added[]
  /** The time of the last restore from a backup for which the user has confirmed the members. */
  reviewedRestore: number
  roster: Roster
  session: string
  /** The relay's origin, for the service worker, which cannot read the page. */
  relay: string
  settings: Settings
  preferences: Preferences
  cursor: Cursor
  gaps: Gap[]
  replies: Reply[]
  /** Rises with each change to events or conversations. Pages use it to read only what they have not seen. */
  revision: number
  /** Set from the upgrade of a database that had no summaries, until a page has written them. */
  lacksSummaries: true
}

export interface Schema extends DBSchema {
  values: { key: keyof Values; value: unknown }
  /** The roster's entries, by their number. */
  entries: { key: number; value: string }
  events: {
    key: string
    value: StoredEvent
    indexes: { state: string; createdAt: number; revision: number; conversation: [string, string, number, number] }
  }
  bodies: { key: string; value: UnsealedBody }
  summaries: { key: string; value: Summary; indexes: { revision: number } }
  /** Deleted events, by id, so that a push or a response that was already on its way cannot bring one back. */
  deleted: { key: string; value: { at: number; revision: number }; indexes: { revision: number } }
}

export type Database = IDBPDatabase<Schema>

/** The page and the service worker share it. `onLost` runs if the browser cuts it off, as iOS does to a sleeping app. */
export function openDatabase(onLost?: () => void): Promise<Database> {
  return openDB<Schema>('nodbell', 2, {
    upgrade(database, from, _to, transaction) {
      if (from < 1) {
        for (const name of ['values', 'entries', 'bodies'] as const) database.createObjectStore(name)
        const events = database.createObjectStore('events', { keyPath: 'id' })
        events.createIndex('state', 'state')
        events.createIndex('createdAt', 'createdAt')
      }
      const events = transaction.objectStore('events')
      events.createIndex('revision', 'revision')
      events.createIndex('conversation', ['machine', 'preview.thread', 'preview.at', 'createdAt'])
      database.createObjectStore('summaries', { keyPath: 'key' }).createIndex('revision', 'revision')
      database.createObjectStore('deleted').createIndex('revision', 'revision')
      if (from === 1) {
        // Version 1 could leave holes in history. With no cursor, all of it is compared with the relay's once.
        const values = transaction.objectStore('values')
        void Promise.all([values.delete('cursor'), values.delete('gaps'), values.put(true, 'lacksSummaries')])
      }
    },
    // A newer version of the app, in another tab or worker, must not wait for this one.
    blocking: (_current, _wanted, event) => (event.target as IDBDatabase).close(),
    terminated: onLost,
  })
}

export function read<Key extends keyof Values>(database: Database, key: Key): Promise<Values[Key] | undefined> {
  return database.get('values', key) as Promise<Values[Key] | undefined>
}

export async function write<Key extends keyof Values>(database: Database, key: Key, value: Values[Key]): Promise<void> {
  await database.put('values', value, key)
}

/** Reads and writes in one transaction, since another tab or the worker may do the same. */
export async function update<Key extends keyof Values>(
  database: Database,
  key: Key,
  change: (value: Values[Key] | undefined) => Values[Key],
): Promise<Values[Key]> {
  const { store, done } = database.transaction('values', 'readwrite')
  const value = change((await store.get(key)) as Values[Key] | undefined)
  await Promise.all([store.put(value, key), done])
  return value
}

export async function erase(database: Database): Promise<void> {
  const transaction = database.transaction([...database.objectStoreNames], 'readwrite')
  for (const name of transaction.objectStoreNames) void transaction.objectStore(name).clear()
  await transaction.done
}
