import * as v from 'valibot'
import { decode, encode } from '../bytes.ts'
import { encoded, PublicKey } from '../fields.ts'

export const ECDSA = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' }
export const ECDH = { name: 'ECDH', namedCurve: 'P-256' }

/** A member's keys. A device stores this value as it is; a machine stores `ExportedKeys`. */
export interface Keys {
  signKey: string
  signer: CryptoKey
  sealKey: string
  /** This is raw bytes, because a locked iPhone may be unable to unwrap a CryptoKey when a push arrives. */
  sealSecret: string
}

export const ExportedKeys = v.object({
  signKey: PublicKey,
  signSecret: encoded(32),
  sealKey: PublicKey,
  sealSecret: encoded(32),
})
export type ExportedKeys = v.InferOutput<typeof ExportedKeys>

export async function generateKeys({ exportable }: { exportable: boolean }): Promise<Keys> {
  const signing = await crypto.subtle.generateKey(ECDSA, exportable, ['sign', 'verify'])
  const sealing = await crypto.subtle.generateKey(ECDH, true, ['deriveBits'])
  return {
    signKey: encode(await crypto.subtle.exportKey('raw', signing.publicKey)),
    signer: signing.privateKey,
    sealKey: encode(await crypto.subtle.exportKey('raw', sealing.publicKey)),
    sealSecret: await secretOf(sealing.privateKey),
  }
}

export async function exportKeys({ signer, ...rest }: Keys): Promise<ExportedKeys> {
  return { ...rest, signSecret: await secretOf(signer) }
}

export async function importKeys({ signSecret, ...rest }: ExportedKeys): Promise<Keys> {
  return {
    ...rest,
    signer: await crypto.subtle.importKey('jwk', jwk(rest.signKey, signSecret), ECDSA, false, ['sign']),
  }
}

/** A P-256 key as a JWK, the one form of private key that every browser imports. */
export function jwk(publicKey: string, secret?: string): JsonWebKey {
  const point = decode(publicKey)
  const key = { kty: 'EC', crv: 'P-256', x: encode(point.slice(1, 33)), y: encode(point.slice(33)) }
  return secret ? { ...key, d: secret } : key
}

async function secretOf(key: CryptoKey): Promise<string> {
  return (await crypto.subtle.exportKey('jwk', key)).d as string
}
