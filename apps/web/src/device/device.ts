import {
  type Connection,
  connect,
  entriesBeyond,
  fetchTransport,
  type Keys,
  type Member,
  type MemberStore,
  type Membership,
  openName,
  type Relay,
  type Roster,
} from '#protocol'
import { type Database, read, write } from './database.ts'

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

/** Ends the first run. `self` is written last, so a run that was cut short starts again. */
export async function join(database: Database, relay: Relay, { self, roster, entries }: Membership): Promise<void> {
  const { keys: _keys, ...identity } = self
  await Promise.all([database.clear('entries'), database.delete('values', 'roster')])
  await memberStore(database).saveRoster(roster, entries)
  await write(database, 'relay', relay.origin)
  await write(database, 'self', identity)
  await database.delete('values', 'founding')
}

/** A name that cannot be opened must not hide its member, which then goes by the start of its id. */
export function nameOf({ self }: Device, member: Member): Promise<string> {
  return openName(self.accountKey, member.name).catch(() => member.id.slice(0, 8))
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
