import { hasCode, NodbellError } from '../errors.ts'
import type { Head } from '../fields.ts'
import { limits } from '../limits.ts'
import type { Change } from '../roster/changes.ts'
import { passedThrough, type Roster } from '../roster/roster.ts'
import { extendRoster } from '../roster/rules.ts'
import { type Self, signEntry } from '../roster/self.ts'
import { api, type Route } from './api.ts'
import { proveMembership } from './sign-in.ts'
import { call, type Relay } from './transport.ts'

/** Where a member keeps what changes. Several processes, or a page and its worker, may share one. */
export interface MemberStore {
  loadRoster(): Promise<Roster>
  /** The entries from number `after + 1` on. */
  loadEntries(after: number): Promise<string[]>
  /** Stores the verified entries that end in this roster. Must never replace an entry, or go back to a shorter roster. */
  saveRoster(roster: Roster, entries: string[]): Promise<void>
  loadSession(): Promise<string | undefined>
  saveSession(token: string): Promise<void>
}

/** A member's line to its relay. It signs in by itself, and keeps the roster in step in both directions. */
export interface Connection {
  self: Self
  relay: Relay
  /** The newest roster that this member knows, without asking the relay. */
  roster(): Promise<Roster>
  call<Input extends object, Output>(
    route: Route<Input, Output>,
    input: NoInfer<Input>,
    signal?: AbortSignal,
  ): Promise<Output>
  /** Catches up with the relay, or brings it up to date. Given the relay's head, makes no call if that matches. Throws `roster_forked`. */
  sync(relayHead?: Head, signal?: AbortSignal): Promise<Roster>
  /** Runs work that depends on the roster, and again after catching up when it fails with `old_head`. */
  atHead<T>(work: (roster: Roster) => Promise<T>, signal?: AbortSignal): Promise<T>
  /** Signs a change, and adopts it once the relay has accepted it. */
  append(change: Change, signal?: AbortSignal): Promise<Roster>
}

const ATTEMPTS = 5

export function connect(self: Self, relay: Relay, store: MemberStore): Connection {
  let signingIn: Promise<string> | undefined

  async function signIn(signal?: AbortSignal): Promise<string> {
    const { nonce } = await call(relay, api.nonce, {}, { signal })
    const proof = await proveMembership(self, await store.loadRoster(), { nonce, origin: relay.origin })
    const { token } = await call(relay, api.signIn, { proof }, { signal })
    await store.saveSession(token)
    return token
  }

  /** Calls made at the same time share one sign-in. */
  function newSession(signal?: AbortSignal): Promise<string> {
    signingIn ??= signIn(signal).finally(() => {
      signingIn = undefined
    })
    return signingIn
  }

  async function upload(relayHead: Head, signal?: AbortSignal): Promise<void> {
    if (!passedThrough(await store.loadRoster(), relayHead)) throw new NodbellError('roster_forked')
    const missing = await store.loadEntries(relayHead.seq)
    for (let start = 0; start < missing.length; start += limits.uploadEntries) {
      const entries = missing.slice(start, start + limits.uploadEntries)
      await call(relay, api.appendRoster, { id: self.account, entries }, { signal })
    }
  }

  const connection: Connection = {
    self,
    relay,
    roster: () => store.loadRoster(),

    async call(route, input, signal) {
      let token = await store.loadSession()
      for (let attempt = 1; ; attempt++) {
        try {
          if (route.access !== 'anyone') token ??= await newSession(signal)
          return await call(relay, route, input, { token, signal })
        } catch (error) {
          if (attempt === ATTEMPTS || !hasCode(error, 'signed_out', 'bad_nonce', 'relay_behind')) throw error
          if (error.facts.head) await upload(error.facts.head, signal)
          else token = undefined
        }
      }
    },

    async sync(relayHead, signal) {
      const known = await store.loadRoster()
      const after = known.hashes.length
      const { head, entries } =
        relayHead && relayHead.seq <= after
          ? { head: relayHead, entries: [] }
          : await connection.call(api.readRoster, { after }, signal)
      if (head.seq <= after) {
        await upload(head, signal)
        return known
      }
      const roster = await extendRoster(known, entries).catch(async (error) => {
        // Entries that do not continue this roster: the relay's own history shows whether the two have parted.
        if (hasCode(error, 'bad_entry'))
          await extendRoster(known, (await connection.call(api.readRoster, { after: 1 }, signal)).entries)
        throw error
      })
      if (roster.hashes.length !== after + entries.length || !passedThrough(roster, head))
        throw new NodbellError('bad_entry')
      await store.saveRoster(roster, entries)
      return store.loadRoster()
    },

    async atHead(work, signal) {
      let roster = await store.loadRoster()
      for (let attempt = 1; ; attempt++) {
        try {
          return await work(roster)
        } catch (error) {
          if (attempt === ATTEMPTS || !hasCode(error, 'old_head')) throw error
          roster = await connection.sync(undefined, signal)
        }
      }
    },

    append: (change, signal) =>
      connection.atHead(async (before) => {
        const entries = [await signEntry(self, before, change)]
        const roster = await extendRoster(before, entries)
        await connection.call(api.appendRoster, { id: self.account, entries }, signal)
        await store.saveRoster(roster, entries)
        return roster
      }, signal),
  }
  return connection
}
