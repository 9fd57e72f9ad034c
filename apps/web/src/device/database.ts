import { type DBSchema, type IDBPDatabase, openDB } from 'idb'
import type {
  Bytes,
  Decision,
  EventRecord,
  Keys,
  Membership,
  OpenedBody,
  Preferences,
  Preview,
  Receipt,
  Roster,
  Self,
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
}

/** What the relay has told this device so far. */
export interface Cursor {
  known: Record<string, string>
  deletions: number
}

/** A place in history below which events may be missing here. */
export type Gap = Pick<EventRecord, 'id' | 'createdAt'>

interface Values {
  /** The signing key is kept apart, so that a locked iPhone, which may be unable to read it, can still decrypt. */
  keys: Omit<Keys, 'signer'>
  signer: CryptoKey
  self: Omit<Self, 'keys'>
  /** An account that the relay may have accepted without this device hearing of it. */
  founding: Omit<Membership, 'self'> & { self: Omit<Self, 'keys'>; name: string }
  roster: Roster
  session: string
  /** The relay's origin, for the service worker, which cannot read the page. */
  relay: string
  settings: Settings
  preferences: Preferences
  cursor: Cursor
  gaps: Gap[]
}

interface Schema extends DBSchema {
  values: { key: keyof Values; value: unknown }
  /** The roster's entries, by their number. */
  entries: { key: number; value: string }
  events: { key: string; value: StoredEvent; indexes: { state: string; createdAt: number } }
  bodies: { key: string; value: OpenedBody }
}

export type Database = IDBPDatabase<Schema>

/** The page and the service worker share it. `onLost` runs if the browser cuts it off, as iOS does to a sleeping app. */
export function openDatabase(onLost?: () => void): Promise<Database> {
  return openDB<Schema>('nodbell', 1, {
    upgrade(database) {
      for (const name of ['values', 'entries', 'bodies'] as const) database.createObjectStore(name)
      const events = database.createObjectStore('events', { keyPath: 'id' })
      events.createIndex('state', 'state')
      events.createIndex('createdAt', 'createdAt')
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
