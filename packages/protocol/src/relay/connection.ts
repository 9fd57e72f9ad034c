import { hasCode, NodbellError } from '../errors.ts'
import type { Head } from '../fields.ts'
import type { Change } from '../roster/changes.ts'
import { currentMember, headOf, type Roster } from '../roster/roster.ts'
import { type Self, signEntry } from '../roster/self.ts'
import { combineRoster, extendRoster, verifyRoster } from '../roster/verify.ts'
import { api, type Route } from './api.ts'
import { proveMembership } from './sign-in.ts'
import type { MemberStore } from './store.ts'
import { call, type Relay } from './transport.ts'

/** A member's connection to its relay. It signs in by itself, and synchronises the roster in both directions. */
export interface Connection {
  self: Self
  relay: Relay
  /** The newest roster that this member knows, without asking the relay. */
  roster(): Promise<Roster>
  entries(): Promise<string[]>
  call<Input extends object, Output>(
    route: Route<Input, Output>,
    input: NoInfer<Input>,
    signal?: AbortSignal,
  ): Promise<Output>
  /**
   * Synchronises the roster with the relay's in both directions, and merges the two if they have forked. It makes no
   * call if `relayHead` already matches. Throws `roster_forked` when the merge is contested (see `combineRoster`), or
   * would be too large.
   */
  sync(relayHead?: Head, signal?: AbortSignal): Promise<Roster>
  /**
   * Runs work that depends on the roster. If that fails with `old_head`, it synchronises the roster and runs the work
   * again.
   */
  atHead<T>(work: (roster: Roster) => Promise<T>, signal?: AbortSignal): Promise<T>
  /** Signs a change, and adopts it once the relay has accepted it. */
  append(change: Change, signal?: AbortSignal): Promise<Roster>
}

const ATTEMPTS = 5

export function connect(self: Self, relay: Relay, store: MemberStore): Connection {
  async function prove(signal?: AbortSignal): Promise<string> {
    const { nonce } = await call(relay, api.nonce, {}, { signal })
    return proveMembership(self, await store.loadRoster(), { nonce, origin: relay.origin })
  }

  const signIn = shared(async (signal) => {
    const { token } = await call(relay, api.signIn, { proof: await prove(signal) }, { signal })
    await store.saveSession(token)
    return token
  })

  /** Gives each side the entries that only the other has. It needs no session, since the relay may not know this member. */
  const reconcile = shared(async (signal) => {
    const [known, own] = [await store.loadRoster(), await store.loadEntries()]
    const input = { proof: await prove(signal), entries: own.slice(1) }
    const theirs = (await call(relay, api.compareRosters, input, { signal })).entries
    let { roster, added, state } = await combineRoster(known, theirs.slice(1))
    if (state === 'contested') throw new NodbellError('roster_forked')
    if (roster.removed[self.id]) throw new NodbellError('member_removed')
    if (state === 'forked') {
      const branch = headOf(await verifyRoster(theirs)).hash
      added.push(await signEntry(self, known, { op: 'merge', branch }))
      roster = await extendRoster(known, added)
    }
    // A merge that removes a member is saved before the upload, so that the relay cannot undo the removal by failing
    // the call. Any other merge is saved only after the relay has accepted it.
    if (known.members.some(({ id }) => !currentMember(roster, id))) await store.saveRoster(roster, added)
    const atRelay = new Set(theirs)
    const entries = [...own.slice(1), ...added].filter((entry) => !atRelay.has(entry))
    await call(relay, api.appendRoster, { id: self.account, entries }, { signal })
    await store.saveRoster(roster, added)
  })

  /** Reconciles the rosters, and retries because another member may change the relay's roster during an attempt. */
  async function heal(signal?: AbortSignal): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await reconcile(signal)
      } catch (error) {
        // A removed device could fill the relay's branch up to a limit to block its own removal, so that is reported as
        // a fork.
        if (hasCode(error, 'too_many_devices', 'too_many_members', 'roster_full'))
          throw new NodbellError('roster_forked')
        if (attempt === ATTEMPTS || !hasCode(error, 'old_head', 'relay_behind', 'bad_nonce')) throw error
      }
    }
  }

  const connection: Connection = {
    self,
    relay,
    roster: () => store.loadRoster(),
    entries: () => store.loadEntries(),

    async call(route, input, signal) {
      let token = await store.loadSession()
      for (let attempt = 1; ; attempt++) {
        try {
          if (route.access !== 'anyone') token ??= await signIn(signal)
          return await call(relay, route, input, { token, signal })
        } catch (error) {
          // After `member_removed`, signing in again sends this member's head, which reveals whether the removal is on
          // a forked branch.
          const maySignIn = hasCode(error, 'signed_out', 'bad_nonce') || (!!token && hasCode(error, 'member_removed'))
          if (attempt === ATTEMPTS || !(maySignIn || hasCode(error, 'relay_behind'))) throw error
          if (!maySignIn) await heal(signal)
          else token = undefined
        }
      }
    },

    async sync(relayHead, signal) {
      const known = await store.loadRoster()
      if (relayHead?.hash === headOf(known).hash) return known
      const { head, entries } = await connection.call(api.readRoster, { after: known.hashes.length }, signal)
      const next = await combineRoster(known, entries).catch((error) => {
        if (!hasCode(error, 'old_head')) throw error
      })
      if (next?.state !== 'whole' || headOf(next.roster).hash !== head.hash) await heal(signal)
      else if (next.added.length > 0) await store.saveRoster(next.roster, next.added)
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
        if (before.removed[self.id]) throw new NodbellError('member_removed')
        // The member may already be removed: by another device, or by an earlier try whose reply was lost.
        if (change.op === 'remove' && before.removed[change.member]) return before
        const entries = [await signEntry(self, before, change)]
        const roster = await extendRoster(before, entries)
        await connection.call(api.appendRoster, { id: self.account, entries }, signal)
        await store.saveRoster(roster, entries)
        return roster
      }, signal),
  }
  return connection
}

/** Wraps `work` so that calls made while it is running share the result of that run. */
function shared<T>(work: (signal?: AbortSignal) => Promise<T>): (signal?: AbortSignal) => Promise<T> {
  let running: Promise<T> | undefined
  return (signal) => {
    running ??= work(signal).finally(() => {
      running = undefined
    })
    return running
  }
}
