import fc from 'fast-check'
import { expect, test } from 'vitest'
import * as node from './node.ts'
import * as portable from './portable.ts'

function attempt(decode: (text: string) => Uint8Array, text: string): Uint8Array | 'refused' {
  try {
    return decode(text)
  } catch {
    return 'refused'
  }
}

test('Node and browsers write the same text, and take and refuse the same ones', () => {
  const text = fc.string({ unit: fc.constantFrom(...'AQz9-_+/= \n.é') })
  const property = fc.property(fc.uint8Array(), text, (bytes, text) => {
    expect(node.toBase64Url(bytes.subarray(1))).toBe(portable.toBase64Url(bytes.subarray(1)))
    expect(attempt(node.fromBase64Url, text)).toEqual(attempt(portable.fromBase64Url, text))
  })
  fc.assert(property, { seed: 1, numRuns: 3000 })
})
