import type * as v from 'valibot'
import { type Bytes, encode } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { type Role, VERSION } from '../fields.ts'
import { newSecretKey } from '../sealing/boxes.ts'
import type { Keys } from '../sealing/keys.ts'
import { type Purpose, readStatement, type Statement, sign, verify } from '../sealing/statements.ts'
import type { Change } from './changes.ts'
import { sealName } from './names.ts'
import { headOf, type Member, memberAt, type Roster, seqOf } from './roster.ts'
import { verifyRoster } from './verify.ts'

/** Who a member is, and the secrets that only it holds. */
export interface Self {
  account: string
  id: string
  keys: Keys
  accountKey: string
}

/** All that a member has to store once it has joined. */
export interface Membership {
  self: Self
  roster: Roster
  entries: string[]
}

/** A new account, with this device as its only member. */
export async function foundAccount(keys: Keys, name: string): Promise<Membership> {
  const accountKey = encode(newSecretKey())
  const content = { signKey: keys.signKey, sealKey: keys.sealKey, name: await sealName(accountKey, name) }
  const entries = [encode(await sign(keys, { v: VERSION, purpose: 'first entry', content }))]
  const roster = await verifyRoster(entries)
  return { self: { account: roster.account, id: roster.account, keys, accountKey }, roster, entries }
}

export function statementOf<Content>(
  self: Self,
  roster: Roster,
  purpose: Purpose,
  content: Content,
  event?: string,
): Statement<Content> {
  return { v: VERSION, purpose, account: self.account, sender: self.id, head: headOf(roster), event, content }
}

export async function signEntry(self: Self, roster: Roster, change: Change): Promise<string> {
  return encode(await sign(self.keys, statementOf(self, roster, 'entry', change)))
}

export interface Expected<Content> {
  purpose: Purpose
  role: Role
  event?: string
  content: v.GenericSchema<unknown, Content>
}

/**
 * Verifies a statement, and returns its content and its signer, who was a member at the time. The caller must check
 * whether the signer still is one. Throws `old_head` when the statement names a head that this roster lacks, and
 * `forged` for any other failure.
 */
export async function unsealStatement<Content>(
  roster: Roster,
  bytes: Bytes,
  expected: Expected<Content>,
): Promise<{ sender: Member; content: Content }> {
  const signed = await readStatement(bytes, expected.purpose, expected.content)
  const { account, head, event, content } = signed.value
  if (account !== roster.account || event !== expected.event) throw new NodbellError('forged')
  const seq = seqOf(roster, head.hash)
  if (seq === 0) throw new NodbellError('old_head')
  const sender = memberAt(roster, signed.value.sender, seq)
  if (sender?.role !== expected.role) throw new NodbellError('forged')
  await verify(signed, sender.signKey)
  return { sender, content }
}
