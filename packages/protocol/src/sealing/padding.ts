import { type Bytes, utf8 } from '../bytes.ts'

const SPACE = 0x20
const STEP = 64 * 1024

/**
 * The size that a length is padded to: `smallest` doubled as often as needed, or from 64 KiB on, a multiple of 64 KiB.
 */
export function bucket(length: number, smallest: number): number {
  if (length > STEP) return Math.ceil(length / STEP) * STEP
  let size = smallest
  while (size < length) size *= 2
  return size
}

/**
 * Serialises to JSON, and pads with spaces so that the result plus `reserved` bytes fills its bucket. A `smallest` of
 * zero adds no padding.
 */
export function paddedJson(value: unknown, smallest: number, reserved = 0): Bytes {
  const json = utf8(JSON.stringify(value))
  if (smallest === 0) return json
  const padded = new Uint8Array(bucket(json.length + reserved, smallest) - reserved).fill(SPACE)
  padded.set(json)
  return padded
}
