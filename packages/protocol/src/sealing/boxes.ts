import type { CipherSuite } from 'hpke'
import * as v from 'valibot'
import { type Bytes, decode, encode, join, randomBytes, utf8 } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { encoded, Id } from '../fields.ts'
import { limits } from '../limits.ts'
import { ECDH, jwk, type Keys } from './keys.ts'

const NONCE_BYTES = 12
const TAG_BYTES = 16
const POINT_BYTES = 65
const KEY_BYTES = 32

/** The schema of a nonce followed by AES-256-GCM ciphertext, for at most `bytes` of plaintext. */
export const box = (bytes: number): v.GenericSchema<string> =>
  encoded(NONCE_BYTES + TAG_BYTES, NONCE_BYTES + bytes + TAG_BYTES)

/** A content key that one member can unwrap. */
export const WrappedKey = encoded(POINT_BYTES + KEY_BYTES + TAG_BYTES)
/** One wrapped key for each recipient, by member id. */
export const WrappedKeys = v.pipe(v.record(Id, WrappedKey), v.maxEntries(limits.devices + 1))

/** A sealed answer or receipt, as its sender posts it. */
export const Sealed = v.object({ keys: WrappedKeys, box: box(limits.answerBytes) })
export type Sealed = v.InferOutput<typeof Sealed>

/** The part of a sealed message that one recipient gets. */
export const SealedCopy = v.object({ key: WrappedKey, box: box(limits.answerBytes) })
export type SealedCopy = v.InferOutput<typeof SealedCopy>

export interface Recipient {
  id: string
  sealKey: string
}

export const newSecretKey = (): Bytes => randomBytes(KEY_BYTES)

export async function encrypt(key: Bytes, plaintext: Bytes): Promise<string> {
  const iv = randomBytes(NONCE_BYTES)
  const ciphertext = await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, await aes(key), plaintext)
  return encode(join(iv, new Uint8Array(ciphertext)))
}

/** Throws `forged` unless the box was made with this key. */
export function decrypt(key: Bytes, sealed: string): Promise<Bytes> {
  return orForged(async () => {
    const bytes = decode(sealed)
    const iv = bytes.subarray(0, NONCE_BYTES)
    return new Uint8Array(
      await crypto.subtle.decrypt({ name: 'AES-GCM', iv }, await aes(key), bytes.subarray(NONCE_BYTES)),
    )
  })
}

async function wrapKey(key: Bytes, sealKey: string): Promise<string> {
  const { encapsulatedSecret, ciphertext } = await (await loadSuite()).Seal(
    await importPublic(sealKey),
    key,
    wrapping(),
  )
  return encode(join(encapsulatedSecret, ciphertext))
}

export async function wrapKeyForEach(key: Bytes, recipients: Recipient[]): Promise<Record<string, string>> {
  const wrap = async ({ id, sealKey }: Recipient): Promise<[string, string]> => [id, await wrapKey(key, sealKey)]
  return Object.fromEntries(await Promise.all(recipients.map(wrap)))
}

/** Throws `forged` unless the key was wrapped for these keys. */
export async function unwrapKey({ sealKey, sealSecret }: Keys, wrapped: string): Promise<Bytes> {
  const suite = await loadSuite()
  return orForged(async () => {
    const privateKey = await crypto.subtle.importKey('jwk', jwk(sealKey, sealSecret), ECDH, false, ['deriveBits'])
    const pair = { privateKey, publicKey: await importPublic(sealKey) }
    const bytes = decode(wrapped)
    return (await suite.Open(pair, bytes.slice(0, POINT_BYTES), bytes.slice(POINT_BYTES), wrapping())) as Bytes
  })
}

export async function seal(plaintext: Bytes, recipients: Recipient[]): Promise<Sealed> {
  const key = newSecretKey()
  const [keys, sealed] = await Promise.all([wrapKeyForEach(key, recipients), encrypt(key, plaintext)])
  return { keys, box: sealed }
}

export async function unseal(keys: Keys, copy: SealedCopy): Promise<Bytes> {
  return decrypt(await unwrapKey(keys, copy.key), copy.box)
}

/** Undefined for a member that the message was not sealed to. */
export function copyFor(member: string, sealed: Sealed): SealedCopy | undefined {
  const key = sealed.keys[member]
  return key === undefined ? undefined : { key, box: sealed.box }
}

/** Runs work on bytes from outside, and turns any failure into `forged`. */
export async function orForged<T>(open: () => Promise<T> | T): Promise<T> {
  try {
    return await open()
  } catch {
    throw new NodbellError('forged')
  }
}

/** Throws unless the key is a point on the curve. */
export const importPublic = (sealKey: string): Promise<CryptoKey> =>
  crypto.subtle.importKey('raw', decode(sealKey), ECDH, true, [])

/**
 * The suite is loaded on first use, because the app does not need it to show stored data. A failure to load must not be
 * reported as `forged`.
 */
async function loadSuite(): Promise<CipherSuite<CryptoKey>> {
  const { suite } = await import('./suite.ts').catch(() => Promise.reject(new NodbellError('unreachable')))
  return suite
}

const wrapping = (): { info: Bytes } => ({ info: utf8('nodbell content key') })
const aes = (key: Bytes): Promise<CryptoKey> =>
  crypto.subtle.importKey('raw', key, 'AES-GCM', false, ['encrypt', 'decrypt'])
