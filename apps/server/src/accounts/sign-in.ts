import { anyMember, NodbellError, passedThrough, readProof, verify } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import { refuseNewerHead } from '../auth/heads.ts'
import { makeNonce, spendNonce } from '../auth/nonces.ts'
import { isLoopback, type Settings } from '../system/settings.ts'

export function sessionRoutes(services: Services): Handlers<'nonce' | 'signIn'> {
  const { settings, store, clock, rosters, sessions, secrets } = services
  return {
    nonce: async () => ({ nonce: makeNonce((await secrets()).nonceKey, clock.now()) }),

    // An older head is fine here: a member needs a session to catch up.
    async signIn({ proof }, peer) {
      const signed = await readProof(proof)
      const { account, sender, head, content } = signed.value
      checkOrigin(content.origin, peer.origin(), settings)
      const { roster } = await rosters.read(account)
      refuseNewerHead(roster, head)
      const member = anyMember(roster, sender)
      if (!member) throw new NodbellError(passedThrough(roster, head) ? 'forged' : 'roster_forked')
      await verify(signed, member.signKey)
      if (member.removedAt) throw new NodbellError('member_removed')
      await spendNonce(store.db, (await secrets()).nonceKey, content.nonce, clock.now())
      return { token: await sessions.start({ account, id: member.id, role: member.role }) }
    },
  }
}

/** A proof made for another relay must be worthless here, or that relay could pass it on. */
function checkOrigin(claimed: string, asked: string, { NODBELL_PUBLIC_URL, PORT }: Settings): void {
  const url = URL.parse(claimed)
  const isOwnLoopback = url?.protocol === 'http:' && isLoopback(url) && Number(url.port || 80) === PORT
  const isNamed = NODBELL_PUBLIC_URL ? claimed === NODBELL_PUBLIC_URL : url?.host === new URL(asked).host
  if (!isOwnLoopback && !isNamed) throw new NodbellError('wrong_origin', { detail: NODBELL_PUBLIC_URL ?? asked })
}
