// A passkey in software, for devices that live in memory.
import { createHash, generateKeyPairSync, sign } from 'node:crypto'
import { type Assertion, type Connection, encode, randomId } from '#protocol'

/** Ways to make an assertion that must be refused. The rest replaces members of the client data. */
export type Faults = { flags?: number; relyingParty?: string; origin?: string; type?: string; crossOrigin?: boolean }

export type Passkey = {
  id: string
  assert(challenge: Uint8Array, faults?: Faults): Assertion
}

const ORIGIN = 'https://bell.example.com'
const sha256 = (data: string): Buffer => createHash('sha256').update(data).digest()

export async function addPasskey(device: Pick<Connection, 'append'>): Promise<Passkey> {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const point = encode(publicKey.export({ type: 'spki', format: 'der' }).subarray(-65))
  const roster = await device.append({ op: 'passkey', credential: randomId(), publicKey: point, origin: ORIGIN })
  const id = roster.passkeys.at(-1)?.id as string
  return {
    id,
    assert(challenge, { flags = 0b101, relyingParty = new URL(ORIGIN).hostname, ...rest } = {}) {
      const clientData = JSON.stringify({ type: 'webauthn.get', challenge: encode(challenge), origin: ORIGIN, ...rest })
      const authenticatorData = Buffer.concat([sha256(relyingParty), Buffer.from([flags, 0, 0, 0, 0])])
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
