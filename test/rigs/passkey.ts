// A passkey in software, for devices that live in memory.
import { createHash, generateKeyPairSync, sign } from 'node:crypto'
import { type Assertion, type Connection, encode, randomId } from '#protocol'

export type Passkey = {
  id: string
  /** `flags` and `origin` are for assertions that must be refused. */
  assert(challenge: Uint8Array, faults?: { flags?: number; origin?: string }): Assertion
}

const ORIGIN = 'https://bell.example.com'
const sha256 = (data: string): Buffer => createHash('sha256').update(data).digest()

export async function addPasskey(device: Connection): Promise<Passkey> {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const point = encode(publicKey.export({ type: 'spki', format: 'der' }).subarray(-65))
  const roster = await device.append({ op: 'passkey', credential: randomId(), publicKey: point, origin: ORIGIN })
  const id = roster.passkeys.at(-1)?.id as string
  return {
    id,
    assert(challenge, { flags = 0b101, origin = ORIGIN } = {}) {
      const clientData = JSON.stringify({ type: 'webauthn.get', challenge: encode(challenge), origin })
      const authenticatorData = Buffer.concat([sha256(new URL(ORIGIN).hostname), Buffer.from([flags, 0, 0, 0, 0])])
      const signature = sign('sha256', Buffer.concat([authenticatorData, sha256(clientData)]), privateKey)
      return {
        passkey: id,
        authenticatorData: encode(authenticatorData),
        clientData: encode(Buffer.from(clientData)),
        signature: encode(signature),
      }
    },
  }
}
