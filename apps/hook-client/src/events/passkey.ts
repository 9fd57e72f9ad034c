import { createHash, createPublicKey, verify } from 'node:crypto'
import * as v from 'valibot'
import {
  type Answer,
  type Assertion,
  acceptedSince,
  answerChallenge,
  type Bytes,
  decode,
  encode,
  fromUtf8,
  jwk,
  NodbellError,
  needsPasskey,
  type Outgoing,
  type Passkey,
  type Roster,
  vouchChallenge,
} from '#protocol'

/** The authenticator's flags for "user present" and "user verified". */
const VERIFIED = 0b101

/** Throws `passkey_required` unless the answer satisfies the policy that the request was sent under. */
export async function checkPasskey(
  roster: Roster,
  { draft, preview }: Outgoing,
  { device, decision, assertion }: Answer,
): Promise<void> {
  const accepted = await acceptedUnder(roster, draft.body.passkey?.since ?? 0)
  const passkey = roster.passkeys.find(({ id }) => id === assertion?.passkey)
  const isProven = async (): Promise<boolean> =>
    !!assertion &&
    passkey?.device === device.id &&
    accepted.has(passkey.id) &&
    proves(assertion, passkey, await answerChallenge(draft.id, preview.body, decision))
  if (!accepted.has(device.id) || (needsPasskey(draft.body, decision) && !(await isProven())))
    throw new NodbellError('passkey_required')
}

/** The ids of the devices and passkeys that count, when those up to roster entry `since` do. */
function acceptedUnder(roster: Roster, since: number): Promise<Set<string>> {
  return acceptedSince(roster, since, async ({ subject, assertion }, by) =>
    proves(assertion, by, await vouchChallenge(roster.account, subject)),
  )
}

/** WebAuthn's checks on an assertion: this passkey, in its own app, with the user verified, signed this challenge. */
function proves(assertion: Assertion, { origin, publicKey }: Passkey, challenge: Bytes): boolean {
  const sha256 = (data: Uint8Array | string): Buffer => createHash('sha256').update(data).digest()
  const [authenticatorData, clientData] = [decode(assertion.authenticatorData), decode(assertion.clientData)]
  const ClientData = v.object({
    type: v.literal('webauthn.get'),
    challenge: v.literal(encode(challenge)),
    origin: v.literal(origin),
    crossOrigin: v.optional(v.literal(false)),
  })
  try {
    v.parse(ClientData, JSON.parse(fromUtf8(clientData)))
    const key = createPublicKey({ format: 'jwk', key: { ...jwk(publicKey) } })
    return (
      sha256(new URL(origin).hostname).equals(authenticatorData.subarray(0, 32)) &&
      ((authenticatorData[32] ?? 0) & VERIFIED) === VERIFIED &&
      verify('sha256', Buffer.concat([authenticatorData, sha256(clientData)]), key, decode(assertion.signature))
    )
  } catch {
    return false
  }
}
