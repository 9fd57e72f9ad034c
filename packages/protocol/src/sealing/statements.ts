import * as v from 'valibot'
import { type Bytes, decode, fromUtf8, join } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { Head, Id, VERSION } from '../fields.ts'
import { orForged } from './boxes.ts'
import { ECDSA, type Keys } from './keys.ts'
import { paddedJson } from './padding.ts'

export const SIGNATURE_BYTES = 64

export type Purpose =
  'entry' | 'sign-in' | 'welcome' | 'event' | 'answer' | 'receipt' | 'status' | 'instruction' | 'report'

/** What a member signs. Only the first entry of a roster, which has nothing before it to name, has another shape. */
export interface Statement<Content> {
  v: typeof VERSION
  purpose: Purpose
  account: string
  sender: string
  head: Head
  event?: string | undefined
  content: Content
}

/** A signed message, split into its parts. None of it can be trusted until `verify` has passed. */
export interface Signed<Value> {
  value: Value
  payload: Bytes
  signature: Bytes
}

/** The signature, then the JSON that it covers, padded to a bucket of at least `smallest` bytes in all. */
export async function sign(keys: Keys, value: object, smallest = 0): Promise<Bytes> {
  const payload = paddedJson(value, smallest, SIGNATURE_BYTES)
  return join(new Uint8Array(await crypto.subtle.sign(ECDSA, keys.signer, payload)), payload)
}

/** Throws `forged` unless the bytes hold JSON of this schema. */
export function readSigned<Value>(bytes: Bytes, schema: v.GenericSchema<unknown, Value>): Promise<Signed<Value>> {
  return orForged(() => {
    const payload = bytes.subarray(SIGNATURE_BYTES)
    return {
      value: v.parse(schema, JSON.parse(fromUtf8(payload))),
      payload,
      signature: bytes.subarray(0, SIGNATURE_BYTES),
    }
  })
}

export function readStatement<Content>(
  bytes: Bytes,
  purpose: Purpose,
  content: v.GenericSchema<unknown, Content>,
): Promise<Signed<Statement<Content>>> {
  const statement = { v: v.literal(VERSION), purpose: v.literal(purpose), account: Id, sender: Id, head: Head }
  return readSigned(bytes, v.object({ ...statement, event: v.optional(Id), content })) as Promise<
    Signed<Statement<Content>>
  >
}

/** Throws `forged` unless the owner of `signKey` signed these very bytes. */
export async function verify({ payload, signature }: Signed<unknown>, signKey: string): Promise<void> {
  const genuine = await orForged(async () =>
    crypto.subtle.verify(ECDSA, await importVerifier(signKey), signature, payload),
  )
  if (!genuine) throw new NodbellError('forged')
}

/** Throws unless the key is a point on the curve. */
export const importVerifier = (signKey: string): Promise<CryptoKey> =>
  crypto.subtle.importKey('raw', decode(signKey), ECDSA, false, ['verify'])
