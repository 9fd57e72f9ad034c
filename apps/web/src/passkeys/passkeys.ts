import {
  type Assertion,
  acceptedUnder,
  answerChallenge,
  type Body,
  type Bytes,
  type Decision,
  decode,
  ECDSA,
  encode,
  isPlainDeny,
  needsPasskey,
  type Passkey,
  type PasskeyPolicy,
  type Preview,
  type Roster,
  randomBytes,
  vouchChallenge,
} from '#protocol'
import type { Device } from '../device/device.ts'
import { t } from './words.ts'

const ES256 = -7

/** The passkeys that this device can use: a browser offers one only at the address where it was made. */
export function ownPasskeys({ self }: Device, roster: Roster): Passkey[] {
  return roster.passkeys.filter(({ device, origin }) => device === self.id && origin === location.origin)
}

/** Makes a passkey for this device, and enters it in the roster. */
export async function makePasskey(device: Device, name: string): Promise<Roster> {
  const publicKey: PublicKeyCredentialCreationOptions = {
    rp: { id: location.hostname, name: 'nodbell' },
    // A fresh handle, since an authenticator replaces the passkey that has the same one.
    user: { id: randomBytes(16), name, displayName: name },
    challenge: randomBytes(32),
    pubKeyCredParams: [{ type: 'public-key', alg: ES256 }],
    authenticatorSelection: { userVerification: 'required', residentKey: 'discouraged' },
  }
  const { rawId, response } = await ceremony(() => navigator.credentials.create({ publicKey }))
  const spki = (response as AuthenticatorAttestationResponse).getPublicKey() as ArrayBuffer
  const point = await crypto.subtle.exportKey(
    'raw',
    await crypto.subtle.importKey('spki', spki, ECDSA, true, ['verify']),
  )
  return device.append({ op: 'passkey', credential: encode(rawId), publicKey: encode(point), origin: location.origin })
}

// This does not verify the vouches, which only the machine does. It just spares the user an answer that is bound to
// fail.
const likelyAccepted = (roster: Roster, policy: PasskeyPolicy): Promise<Set<string>> =>
  acceptedUnder(roster, policy, () => true)

/**
 * What a decision on a request needs under the machine's policy. If this device lacks it, throws an error that says
 * what to do.
 */
export async function assertionFor(
  device: Device,
  event: { id: string; preview: Preview },
  body: Body,
  decision: Decision,
): Promise<Assertion | undefined> {
  if (!body.passkey || isPlainDeny(decision)) return undefined
  if (needsPasskey(body, decision))
    return assertFor(device, body.passkey, await answerChallenge(event.id, event.preview.body, decision))
  const accepted = await likelyAccepted(await device.roster(), body.passkey)
  if (!accepted.has(device.self.id)) throw new Error(t.passkeys.newDevice(body.passkey.level))
  return undefined
}

/**
 * An assertion by a passkey that the machine's policy accepts. If this device has none, throws an error that says what
 * to do.
 */
export async function assertFor(device: Device, policy: PasskeyPolicy, challenge: Bytes): Promise<Assertion> {
  const roster = await device.roster()
  const own = ownPasskeys(device, roster)
  if (own.length === 0) throw new Error(t.passkeys.missing(policy.level))
  const accepted = await likelyAccepted(roster, policy)
  const usable = own.filter(({ id }) => accepted.has(id))
  if (usable.length === 0) throw new Error(t.passkeys.notAccepted(policy.level))
  return assert(usable, challenge)
}

export async function vouch(device: Device, subject: string): Promise<Roster> {
  const passkeys = ownPasskeys(device, await device.roster())
  const assertion = await assert(
    passkeys.filter(({ id }) => id !== subject),
    await vouchChallenge(device.self.account, subject),
  )
  return device.append({ op: 'vouch', subject, assertion })
}

async function assert(passkeys: Passkey[], challenge: Bytes): Promise<Assertion> {
  const publicKey: PublicKeyCredentialRequestOptions = {
    challenge,
    rpId: location.hostname,
    userVerification: 'required',
    allowCredentials: passkeys.map(({ credential }) => ({ type: 'public-key', id: decode(credential) })),
  }
  const { rawId, response } = await ceremony(() => navigator.credentials.get({ publicKey }))
  const { authenticatorData, clientDataJSON, signature } = response as AuthenticatorAssertionResponse
  return {
    passkey: (passkeys.find(({ credential }) => credential === encode(rawId)) as Passkey).id,
    authenticatorData: encode(authenticatorData),
    clientData: encode(clientDataJSON),
    signature: encode(signature),
  }
}

async function ceremony(run: () => Promise<Credential | null>): Promise<PublicKeyCredential> {
  try {
    return (await run()) as PublicKeyCredential
  } catch (cause) {
    throw new Error((cause as Error).name === 'NotAllowedError' ? t.passkeys.cancelled : t.passkeys.unsupported, {
      cause,
    })
  }
}
