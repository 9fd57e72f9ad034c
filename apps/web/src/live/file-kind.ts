import { type Bytes, MiB } from '#protocol'

const LONGEST_TEXT = MiB
/** Only formats that cannot hold a script. An SVG is text. */
const pictures: [type: string, start: RegExp][] = [
  ['image/png', /^\x89PNG/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
]

export type FileKind = { kind: 'picture'; type: string } | { kind: 'text'; text: string } | { kind: 'other' }

/** How a file can be shown. It goes by the bytes alone, because the name and the media type are the sender's word. */
export function kindOf(bytes: Bytes): FileKind {
  const start = String.fromCharCode(...bytes.subarray(0, 12))
  const picture = pictures.find(([, pattern]) => pattern.test(start))
  if (picture) return { kind: 'picture', type: picture[0] }
  if (bytes.length > LONGEST_TEXT || bytes.includes(0)) return { kind: 'other' }
  try {
    return { kind: 'text', text: new TextDecoder('utf-8', { fatal: true }).decode(bytes) }
  } catch {
    return { kind: 'other' }
  }
}
