import * as v from 'valibot'
import { type Bytes, derive, encode, fromUtf8, randomId, sha256, utf8 } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { Id, PublicKey, Role, VERSION } from '../fields.ts'
import { Name } from '../roster/names.ts'
import { decrypt, encrypt, orForged } from '../sealing/boxes.ts'
import type { Keys } from '../sealing/keys.ts'
import { paddedJson } from '../sealing/padding.ts'
import { CODE_LENGTH, spell } from './codes.ts'

const Offer = v.object({
  v: v.literal(VERSION),
  role: Role,
  signKey: PublicKey,
  sealKey: PublicKey,
  name: Name,
  salt: Id,
})
/**
 * The keys, role and name of a member that wants to join. The pairing code is a hash of this, so nobody can substitute
 * another.
 */
export type Offer = v.InferOutput<typeof Offer>

/**
 * The place at the relay where the two sides of a pairing exchange messages. The relay knows its id, but only those who
 * know the code have its key.
 */
export interface Mailbox {
  id: string
  key: Bytes
}

export async function mailboxOf(code: string): Promise<Mailbox> {
  return { id: encode(await derive(utf8(code), 'mailbox id', 16)), key: await derive(utf8(code), 'mailbox key', 32) }
}

export async function sealOffer(
  keys: Keys,
  role: Role,
  name: string,
): Promise<{ code: string; mailbox: Mailbox; offer: string }> {
  const offer = v.parse(Offer, {
    v: VERSION,
    role,
    signKey: keys.signKey,
    sealKey: keys.sealKey,
    name,
    salt: randomId(),
  })
  const bytes = paddedJson(offer, 512)
  const code = await codeOf(bytes)
  const mailbox = await mailboxOf(code)
  return { code, mailbox, offer: await encrypt(mailbox.key, bytes) }
}

/** Throws `forged` unless this is the very offer that the code was made from. */
export async function unsealOffer(code: string, sealed: string): Promise<Offer> {
  const bytes = await decrypt((await mailboxOf(code)).key, sealed)
  if ((await codeOf(bytes)) !== code) throw new NodbellError('forged')
  return orForged(() => v.parse(Offer, JSON.parse(fromUtf8(bytes))))
}

async function codeOf(offer: Bytes): Promise<string> {
  return spell(await sha256(offer), CODE_LENGTH)
}
