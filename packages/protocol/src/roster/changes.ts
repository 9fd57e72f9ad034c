import * as v from 'valibot'
import { encoded, Hash, Id, PublicKey, Role, VERSION } from '../fields.ts'
import { box } from '../sealing/boxes.ts'

/** A roster entry on the wire: its signature, then the signed JSON. */
export const Entry = encoded(64, 4096)

/** What a WebAuthn authenticator returns, with the id that the roster gives its passkey. */
export const Assertion = v.object({
  passkey: Id,
  authenticatorData: encoded(37, 256),
  clientData: encoded(1, 1024),
  signature: encoded(8, 72),
})
export type Assertion = v.InferOutput<typeof Assertion>

const member = { signKey: PublicKey, sealKey: PublicKey, name: box(512) }

export const FirstEntry = v.object({
  v: v.literal(VERSION),
  purpose: v.literal('first entry'),
  content: v.object(member),
})

export const Change = v.variant('op', [
  v.object({ op: v.literal('add'), role: Role, ...member }),
  v.object({ op: v.literal('remove'), member: Id }),
  v.object({ op: v.literal('rename'), member: Id, name: member.name }),
  /** Joins the branch that ends in the entry with this hash to the signer's own. Any member may sign it. */
  v.object({ op: v.literal('merge'), branch: Hash }),
  /** The signing machine has exported its secret. */
  v.object({ op: v.literal('export') }),
  /** The signing device has made a passkey, in the app at `origin`. */
  v.object({
    op: v.literal('passkey'),
    credential: encoded(1, 1023),
    publicKey: PublicKey,
    origin: v.pipe(v.string(), v.maxLength(300), v.url()),
  }),
  /** A passkey vouches for a device, or for another passkey and its device. Machines check the assertion. */
  v.object({ op: v.literal('vouch'), subject: Id, assertion: Assertion }),
])
export type Change = v.InferOutput<typeof Change>
