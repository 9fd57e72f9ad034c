import type { Roster } from '../roster/roster.ts'
import type { Membership } from '../roster/self.ts'

/** A member's storage for its roster and session. Several processes, or a page and its worker, may share one. */
export interface MemberStore {
  loadRoster(): Promise<Roster>
  /** All of the roster's entries, in its order. */
  loadEntries(): Promise<string[]>
  /**
   * Atomically stores a roster and its newest verified entries. It does nothing unless the roster extends the stored
   * one, so that processes that share a store never roll it back.
   */
  saveRoster(roster: Roster, entries: string[]): Promise<void>
  loadSession(): Promise<string | undefined>
  saveSession(token: string): Promise<void>
}

/** For a store's `saveRoster`: the entries that it has yet to store. None unless `roster` continues `stored`. */
export function entriesBeyond(stored: Roster | undefined, roster: Roster, entries: string[]): string[] {
  const hashes = stored?.hashes ?? []
  const count = roster.hashes.length - hashes.length
  const continues = count > 0 && hashes.every((hash, index) => roster.hashes[index] === hash)
  return continues ? entries.slice(-count) : []
}

export function memoryStore(first: Pick<Membership, 'roster' | 'entries'>): MemberStore {
  let { roster, entries } = first
  let session: string | undefined
  return {
    loadRoster: async () => roster,
    loadEntries: async () => entries,
    async saveRoster(next, added) {
      const fresh = entriesBeyond(roster, next, added)
      if (fresh.length > 0) [roster, entries] = [next, [...entries, ...fresh]]
    },
    loadSession: async () => session,
    async saveSession(token) {
      session = token
    },
  }
}
