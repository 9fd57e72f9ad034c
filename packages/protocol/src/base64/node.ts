// Base64url for Node, where the portable code would take most of the time and the memory of sending a file.

export const toBase64Url = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64url')

/** Throws for invalid base64. Node's own decoder would silently decode as much of it as it could. */
export function fromBase64Url(text: string): Uint8Array {
  const tidy = text.replace(/[\t\n\f\r ]+/g, '')
  const digits = tidy.length % 4 === 0 ? tidy.replace(/==?$/, '') : tidy
  const fitsAnAlphabet = !/[^\w-]/.test(digits) || !/[^A-Za-z\d+/]/.test(digits)
  if (digits.length % 4 === 1 || !fitsAnAlphabet) throw new TypeError('Not base64')
  return new Uint8Array(Buffer.from(digits, 'base64url'))
}
