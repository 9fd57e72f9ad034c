import { stripVTControlCharacters } from 'node:util'
import { cut } from '#protocol'

export interface Tail {
  add(chunk: Buffer): void
  /** The last lines that are not blank, as a terminal would have left them. */
  lines(): string[]
}

export const KEPT_BYTES = 256 * 1024
const LINE_BYTES = 500

/** Remembers the end of an output of any length, in a fixed amount of memory. */
export function createTail(count: number): Tail {
  const kept = Buffer.allocUnsafe(2 * KEPT_BYTES)
  let size = 0
  let isWhole = true
  return {
    add(chunk) {
      if (size + chunk.length > kept.length) {
        isWhole = false
        size = chunk.length < KEPT_BYTES ? kept.copy(kept, 0, size - KEPT_BYTES, size) : 0
      }
      size += chunk.subarray(-kept.length).copy(kept, size)
    },
    lines() {
      const written = kept.toString('utf8', 0, size).trimEnd().split('\n')
      // The first line is dropped, because its beginning was cut off.
      if (!isWhole && written.length > 1) written.shift()
      const lines: string[] = []
      while (written.length > 0 && lines.length < count) {
        const line = asShown(written.pop() as string)
        if (line) lines.unshift(cut(line, LINE_BYTES))
      }
      return lines
    },
  }
}

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are what a terminal obeys
/** A window's title or a link's target, which Node's own stripping leaves in part. */
const SYSTEM_COMMAND = /\x1b\][^\x07\x1b]*(\x07|\x1b\\)?/g
/** A progress bar starts over with a carriage return, or by moving to the first column. */
const LINE_START = /\r|\x1b\[[01]?G/
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above

function asShown(line: string): string {
  const drawings = line.replace(SYSTEM_COMMAND, '').split(LINE_START).map(stripVTControlCharacters)
  const shown: string[] = []
  for (const character of drawings.findLast((drawing) => drawing.trim()) ?? '') {
    if (character === '\b') shown.pop()
    else if (character === '\t' || !/\p{Cc}/u.test(character)) shown.push(character)
  }
  return shown.join('').trimEnd()
}
