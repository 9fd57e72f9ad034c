import {
  type Connection,
  connect,
  entriesBeyond,
  fetchTransport,
  type Keys,
  type MemberStore,
  type Membership,
  type Relay,
  type Roster,
} from '#protocol'
import { type Database, read, write } from './database.ts'
import { announceAccount } from './tabs.ts'

/** This copy of the app as a member of an account. */
export interface Device extends Connection {
  database: Database
}

export const relayAt = (origin: string): Relay => ({ origin, transport: fetchTransport })

/** Undefined before the first run has ended. */
export async function openDevice(
  database: Database,
  relay: Relay,
  keys: () => Promise<Keys>,
): Promise<Device | undefined> {
  const self = await read(database, 'self')
  return self && { ...connect({ ...self, keys: await keys() }, relay, memberStore(database)), database }
}

/**
 * Ends the first run with the membership that `obtain` gives, unless another tab has ended it. Tabs take turns here, so a
 * stored member is never replaced, and no invite is spent in vain. `self` is written last, so a run that was cut short
 * starts again.
 */
export function enrol(database: Database, relay: Relay, obtain: () => Promise<Membership>): Promise<void> {
  return navigator.locks.request('first run', async () => {
    if (await read(database, 'self')) return
    const { self, roster, entries } = await obtain()
    const { keys: _keys, ...identity } = self
    await Promise.all([database.clear('entries'), database.delete('values', 'roster')])
    await memberStore(database).saveRoster(roster, entries)
    await write(database, 'relay', relay.origin)
    await write(database, 'self', identity)
    await Promise.all([database.delete('values', 'founding'), database.delete('values', 'joining')])
    announceAccount()
  })
}

function memberStore(database: Database): MemberStore {
  return {
    loadRoster: () => read(database, 'roster') as Promise<Roster>,
    loadEntries: () => database.getAll('entries'),
    async saveRoster(roster, entries) {
      const transaction = database.transaction(['values', 'entries'], 'readwrite', { durability: 'strict' })
      const values = transaction.objectStore('values')
      const fresh = entriesBeyond((await values.get('roster')) as Roster | undefined, roster, entries)
      if (fresh.length === 0) return
      const first = roster.hashes.length - fresh.length + 1
      for (const [index, entry] of fresh.entries()) void transaction.objectStore('entries').add(entry, first + index)
      await Promise.all([values.put(roster, 'roster'), transaction.done])
    },
    loadSession: () => read(database, 'session'),
    saveSession: (token) => write(database, 'session', token),
  }
}
