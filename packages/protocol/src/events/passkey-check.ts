// How a machine enforces its passkey policy. Devices make assertions, and never verify them.
import * as v from 'valibot'
import { type Bytes, decode, encode, fromUtf8, hashOf, join, sha256, utf8 } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import type { Assertion } from '../roster/changes.ts'
import { devicesOf, type Member, type Passkey, type Roster } from '../roster/roster.ts'
import { ECDSA } from '../sealing/keys.ts'
import { importVerifier } from '../sealing/statements.ts'
import type { PasskeyPolicy } from './body.ts'
import { acceptedUnder, vouchChallenge } from './passkeys.ts'

/** The authenticator's flags for "user present" and "user verified". */
const VERIFIED = 0b101

/** Throws `passkey_required` unless a passkey of this device, which the policy accepts, signed this challenge. */
export async function checkPasskey(
  roster: Roster,
  policy: PasskeyPolicy,
  device: Member,
  challenge: Bytes,
  assertion: Assertion | undefined,
): Promise<void> {
  const passkey = (await usablePasskeys(roster, policy)).find(({ id }) => id === assertion?.passkey)
  if (!assertion || passkey?.device !== device.id || !(await proves(assertion, passkey, challenge)))
    throw new NodbellError('passkey_required')
}

/** Throws `passkey_required` for a device that joined after the policy was set, unless a passkey has vouched for it. */
export async function checkAccepted(roster: Roster, policy: PasskeyPolicy, device: Member): Promise<void> {
  if (!(await verifiedUnder(roster, policy)).has(device.id)) throw new NodbellError('passkey_required')
}

/** The passkeys that the policy accepts and whose devices are still members. With none, no device can satisfy it. */
export async function usablePasskeys(roster: Roster, policy: PasskeyPolicy): Promise<Passkey[]> {
  const accepted = await verifiedUnder(roster, policy)
  const devices = new Set(devicesOf(roster).map(({ id }) => id))
  return roster.passkeys.filter(({ id, device }) => accepted.has(id) && devices.has(device))
}

function verifiedUnder(roster: Roster, policy: PasskeyPolicy): Promise<Set<string>> {
  return acceptedUnder(roster, policy, async ({ subject, assertion }, by) =>
    proves(assertion, by, await vouchChallenge(roster.account, subject)),
  )
}

/** WebAuthn's checks on an assertion: this passkey, in its own app, with the user verified, signed this challenge. */
async function proves(assertion: Assertion, { origin, publicKey }: Passkey, challenge: Bytes): Promise<boolean> {
  const ClientData = v.object({
    type: v.literal('webauthn.get'),
    challenge: v.literal(encode(challenge)),
    origin: v.literal(origin),
    crossOrigin: v.optional(v.literal(false)),
  })
  try {
    const [authenticatorData, clientData] = [decode(assertion.authenticatorData), decode(assertion.clientData)]
    v.parse(ClientData, JSON.parse(fromUtf8(clientData)))
    const signed = join(authenticatorData, await sha256(clientData))
    const signature = rawSignature(decode(assertion.signature))
    return (
      encode(authenticatorData.subarray(0, 32)) === (await hashOf(utf8(new URL(origin).hostname))) &&
      ((authenticatorData[32] ?? 0) & VERIFIED) === VERIFIED &&
      (await crypto.subtle.verify(ECDSA, await importVerifier(publicKey), signature, signed))
    )
  } catch {
    return false
  }
}

/**
 * Authenticators write a signature in DER, as `30 length 02 length r 02 length s`. WebCrypto wants r and s as 32 bytes
 * each. The tags need no check, because only the right r and s verify.
 */
function rawSignature(der: Bytes): Bytes {
  const endOfR = 4 + (der[3] ?? 0)
  const widen = (integer: Bytes): Bytes => join(new Uint8Array(32), integer).slice(-32)
  return join(widen(der.subarray(4, endOfR)), widen(der.subarray(endOfR + 2)))
}
