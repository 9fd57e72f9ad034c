// Base64url for browsers. `#base64` in package.json gives Node the file beside this one.
import { fromUint8Array, toUint8Array } from 'js-base64'

export const toBase64Url = (bytes: Uint8Array): string => fromUint8Array(bytes, true)

/** Throws for a text that is not base64. */
export const fromBase64Url = (text: string): Uint8Array => toUint8Array(text)
