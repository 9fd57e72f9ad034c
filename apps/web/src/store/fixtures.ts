// Events as they are after verification, for the tests of what is made of them.
import type { Member, Preview, Roster } from '#protocol'
import type { StoredEvent } from './stored-event.ts'

export const roster: Roster = {
  account: 'a',
  hashes: [],
  members: [],
  removed: { gone: {} as Member },
  passkeys: [],
  vouches: [],
}

export function eventOf(changes: Partial<StoredEvent> = {}, preview: Partial<Preview> = {}): StoredEvent {
  return {
    ...{
      id: 'e',
      machine: 'm',
      state: 'waiting',
      reachable: true,
      tag: '1',
      createdAt: 1,
      contentKey: new Uint8Array(),
    },
    preview: {
      ...{ kind: 'command', request: true, urgency: 'high', thread: 't', at: 1, context: { project: 'shop' } },
      ...{ text: 'ls', flags: [], oneTap: true, body: 'b' },
      ...preview,
    },
    ...changes,
  }
}
