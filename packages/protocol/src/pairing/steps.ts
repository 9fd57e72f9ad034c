import { NodbellError } from '../errors.ts'
import type { Role } from '../fields.ts'
import { api } from '../relay/api.ts'
import { type Connection, connect } from '../relay/connection.ts'
import { memoryStore } from '../relay/store.ts'
import { call, type Relay, retry } from '../relay/transport.ts'
import { sealName } from '../roster/names.ts'
import type { Member, Roster } from '../roster/roster.ts'
import type { Membership } from '../roster/self.ts'
import type { Keys } from '../sealing/keys.ts'
import { parseCode } from './codes.ts'
import { type Mailbox, mailboxOf, type Offer, sealOffer, unsealOffer } from './offer.ts'
import { checkCharacters, sealWelcome, unsealWelcome } from './welcome.ts'

export interface Pairing {
  code: string
  /** Waits for a device to take the code. Rejects with `code_expired` when none does. */
  welcome(signal?: AbortSignal): Promise<Membership & { check: string }>
}

/** The newcomer's first step: leaves its offer at the relay. */
export async function startPairing(relay: Relay, keys: Keys, role: Role, name: string): Promise<Pairing> {
  const { code, mailbox, offer } = await sealOffer(keys, role, name)
  await call(relay, api.putOffer, { id: mailbox.id, offer })
  return resumePairing(relay, keys, role, code)
}

/** Continues a pairing that was started earlier with these keys and this code. */
export function resumePairing(relay: Relay, keys: Keys, role: Role, code: string): Pairing {
  return {
    code,
    async welcome(signal) {
      const mailbox = await mailboxOf(code)
      for (;;) {
        const { welcome, entries } = await retry(
          () => call(relay, api.waitForWelcome, { id: mailbox.id }, { signal }),
          signal,
        )
        if (welcome) return unsealWelcome(keys, role, mailbox, welcome, entries ?? [])
      }
    },
  }
}

/** A newcomer that will not join takes itself off the roster. If that fails, the device that added it does so later. */
export async function declineWelcome(relay: Relay, membership: Membership, signal?: AbortSignal): Promise<void> {
  const { self } = membership
  await connect(self, relay, memoryStore(membership))
    .append({ op: 'remove', member: self.id }, signal)
    .catch(() => {})
}

export interface Newcomer {
  offer: Offer
  mailbox: Mailbox
}

/** A device's first step: reads the offer behind a typed or scanned code. It does not use up the code. */
export async function findNewcomer(device: Connection, typed: string, role: Role): Promise<Newcomer> {
  const code = parseCode(typed)
  const mailbox = await mailboxOf(code)
  const offer = await unsealOffer(code, (await device.call(api.readOffer, { id: mailbox.id })).offer)
  if (offer.role !== role) throw new NodbellError(role === 'machine' ? 'not_a_machine' : 'not_a_device')
  return { offer, mailbox }
}

/** A device's second step, once the user has confirmed. Safe to repeat after a failure half way. */
export async function admit(
  device: Connection,
  { offer, mailbox }: Newcomer,
): Promise<{ member: Member; check: string }> {
  const { self } = device
  const { role, signKey, sealKey } = offer
  const find = ({ members }: Roster): Member | undefined => members.find((member) => member.signKey === signKey)

  let roster = await device.sync()
  if (!find(roster)) {
    // The offer is read again, because it may have expired while the user was looking at it.
    await device.call(api.readOffer, { id: mailbox.id })
    roster = await device.append({
      op: 'add',
      role,
      signKey,
      sealKey,
      name: await sealName(self.accountKey, offer.name),
    })
  }
  const member = find(roster) as Member
  await device.call(api.putWelcome, { id: mailbox.id, welcome: await sealWelcome(self, roster, member, mailbox) })
  return { member, check: await checkCharacters(self.accountKey, member) }
}
