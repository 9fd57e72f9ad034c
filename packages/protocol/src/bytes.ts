import { fromBase64Url, toBase64Url } from '#base64'
import { NodbellError } from './errors.ts'

export type Bytes = Uint8Array<ArrayBuffer>

export const encode = (bytes: Uint8Array | ArrayBuffer): string => toBase64Url(new Uint8Array(bytes))
export const utf8 = (text: string): Bytes => new TextEncoder().encode(text)
export const fromUtf8 = (bytes: Uint8Array): string => new TextDecoder().decode(bytes)
export const randomBytes = (length: number): Bytes => crypto.getRandomValues(new Uint8Array(length))
export const randomId = (): string => encode(randomBytes(16))

/** Throws `forged` for a text that is not base64url, because such a text can only have come from outside. */
export function decode(text: string): Bytes {
  try {
    return fromBase64Url(text) as Bytes
  } catch {
    throw new NodbellError('forged')
  }
}

export function join(first: Uint8Array, second: Uint8Array): Bytes {
  const joined = new Uint8Array(first.length + second.length)
  joined.set(first)
  joined.set(second, first.length)
  return joined
}

export async function sha256(bytes: Bytes): Promise<Bytes> {
  return new Uint8Array(await crypto.subtle.digest('SHA-256', bytes))
}

export async function hashOf(bytes: Bytes): Promise<string> {
  return encode(await sha256(bytes))
}

/** Derives bytes from a secret with HKDF-SHA-256. Each `use` gives independent bytes. */
export async function derive(secret: Bytes, use: string, length: number): Promise<Bytes> {
  const key = await crypto.subtle.importKey('raw', secret, 'HKDF', false, ['deriveBits'])
  const parameters = { name: 'HKDF', hash: 'SHA-256', salt: utf8('nodbell'), info: utf8(use) }
  return new Uint8Array(await crypto.subtle.deriveBits(parameters, key, length * 8))
}
