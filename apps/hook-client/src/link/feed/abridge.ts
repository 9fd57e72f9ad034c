// Shortens JSON of any size while reading it, so that a row that holds a picture or a whole log still yields its ids.
import { KiB, MiB } from '#protocol'

const STRING_BYTES = 128 * KiB
const TOTAL_BYTES = MiB

const [QUOTE, BACKSLASH, COMMA, U, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('"\\,u{}[]')
const ELLIPSIS = Buffer.from('…')

/**
 * Truncates each long string. Past a total size it truncates the whole value too, and closes the brackets that are
 * open.
 */
export async function abridge(chunks: AsyncIterable<Buffer>): Promise<string> {
  const kept = Buffer.allocUnsafe(TOTAL_BYTES + 3 * STRING_BYTES)
  const closers: string[] = []
  let length = 0
  /** Where the string that is being read began in `kept`, or -1 between strings. */
  let stringStart = -1
  /** How many bytes of an escape are still to come. It is -1 just after the backslash. */
  let escaped = 0
  let isSkipping = false

  for await (const chunk of chunks) {
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index] as number
      if (stringStart < 0) {
        if (byte === COMMA && length > TOTAL_BYTES) return kept.toString('utf8', 0, length) + closers.reverse().join('')
        if (byte === QUOTE) stringStart = length
        else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) closers.push(byte === OPEN_OBJECT ? '}' : ']')
        else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) closers.pop()
      } else if (escaped !== 0) escaped = escaped > 0 ? escaped - 1 : byte === U ? 4 : 0
      else if (byte === QUOTE) {
        if (isSkipping) length += ELLIPSIS.copy(kept, length)
        stringStart = -1
        isSkipping = false
      } else {
        // A string is cut only between two characters.
        isSkipping ||= length - stringStart > STRING_BYTES && (byte & 0xc0) !== 0x80
        if (byte === BACKSLASH) escaped = -1
      }
      if (isSkipping) continue
      if (length === kept.length) return ''
      kept[length++] = byte
    }
  }
  return kept.toString('utf8', 0, length)
}
