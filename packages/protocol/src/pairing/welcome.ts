import * as v from 'valibot'
import { decode, derive, fromUtf8, utf8 } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { encoded, type Role } from '../fields.ts'
import type { Member, Roster } from '../roster/roster.ts'
import { type Membership, type Self, statementOf, unsealStatement } from '../roster/self.ts'
import { verifyRoster } from '../roster/verify.ts'
import { copyFor, decrypt, encrypt, orForged, SealedCopy, seal, unseal } from '../sealing/boxes.ts'
import type { Keys } from '../sealing/keys.ts'
import { sign } from '../sealing/statements.ts'
import { formatCode, spell } from './codes.ts'
import type { Mailbox } from './offer.ts'

const Welcome = v.object({ accountKey: encoded(32) })

/** The head and the account key, sealed to the newcomer and then under the mailbox's key, which the relay lacks. */
export async function sealWelcome(self: Self, roster: Roster, newcomer: Member, mailbox: Mailbox): Promise<string> {
  const signed = await sign(self.keys, statementOf(self, roster, 'welcome', { accountKey: self.accountKey }))
  return encrypt(mailbox.key, utf8(JSON.stringify(copyFor(newcomer.id, await seal(signed, [newcomer])))))
}

/** Verifies the roster and the welcome. Only comparing the check characters proves that this is the user's own account. */
export async function unsealWelcome(
  keys: Keys,
  role: Role,
  mailbox: Mailbox,
  sealed: string,
  entries: string[],
): Promise<Membership & { check: string }> {
  const json = fromUtf8(await decrypt(mailbox.key, sealed))
  const signed = await unseal(keys, await orForged(() => v.parse(SealedCopy, JSON.parse(json))))
  const roster = await verifyRoster(entries)
  const { content } = await unsealStatement(roster, signed, { purpose: 'welcome', role: 'device', content: Welcome })
  const member = roster.members.find(({ signKey, sealKey }) => signKey === keys.signKey && sealKey === keys.sealKey)
  if (member?.role !== role) throw new NodbellError('forged')
  const self = { account: roster.account, id: member.id, keys, accountKey: content.accountKey }
  return { self, roster, entries, check: await checkCharacters(self.accountKey, member) }
}

/**
 * Computes the characters that the user compares. They match only if both sides have the same account key, and the same
 * roster up to the newcomer's entry.
 */
export async function checkCharacters(accountKey: string, newcomer: Member): Promise<string> {
  return formatCode(spell(await derive(decode(accountKey), `check ${newcomer.id}`, 12), 12))
}
