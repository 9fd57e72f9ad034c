import { anyMember, combineRoster, type Member, NodbellError, type Roster, readProof, verify } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import { refuseUnknownHead } from '../auth/heads.ts'
import { makeNonce, spendNonce } from '../auth/nonces.ts'
import { readEntries } from '../roster/entries.ts'
import { isLoopback, type Settings } from '../system/settings.ts'

export function sessionRoutes(services: Services): Handlers<'nonce' | 'signIn' | 'compareRosters'> {
  const { settings, store, clock, rosters, sessions, activity, secrets } = services

  /**
   * Finds the member that made this proof, even if it was removed. `entries` may include some that the relay's roster
   * lacks.
   */
  async function identify(proof: string, entries: string[]): Promise<{ member: Member; stored: Roster }> {
    const signed = await readProof(proof)
    const { account, sender, head, content } = signed.value
    checkOrigin(content.origin, settings)
    const stored = (await rosters.read(account)).roster
    const { roster } = await combineRoster(stored, entries)
    // An older head is fine here: a member needs a session to catch up.
    refuseUnknownHead(roster, head)
    const member = anyMember(roster, sender)
    if (!member) throw new NodbellError('forged')
    await verify(signed, member.signKey)
    const { nonceKey } = await secrets()
    await store.write(({ tx }) => spendNonce(tx, nonceKey, content.nonce, clock.now()))
    return { member, stored }
  }

  return {
    nonce: async () => ({ nonce: makeNonce((await secrets()).nonceKey, clock.now()) }),

    async signIn({ proof }) {
      const { member, stored } = await identify(proof, [])
      if (member.removedAt) throw new NodbellError('member_removed')
      const caller = { account: stored.account, id: member.id, role: member.role }
      await activity.noteSignIn(caller)
      return { token: await sessions.start(caller) }
    },

    async compareRosters({ proof, entries }) {
      const { member, stored } = await identify(proof, entries)
      return { entries: (await readEntries(store.db, stored)).slice(0, member.removedAt) }
    },
  }
}

/**
 * A proof that was made for another relay must not work here, or that relay could replay it. So the address in the
 * proof is compared with the settings, and never with a header, which the other relay could forge.
 */
export function checkOrigin(claimed: string, { NODBELL_PUBLIC_URL, PORT }: Settings): void {
  const url = URL.parse(claimed)
  const isLocal = url !== null && isLoopback(url)
  if (!NODBELL_PUBLIC_URL) {
    // Any port is accepted, because a container or a tunnel may map it to another.
    if (!isLocal) throw new NodbellError('no_public_url')
  } else if (claimed !== NODBELL_PUBLIC_URL && !(isLocal && Number(url.port || 80) === PORT)) {
    throw new NodbellError('wrong_origin', { detail: NODBELL_PUBLIC_URL })
  }
}
