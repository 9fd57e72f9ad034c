// Reads a file of JSON lines from either end, in little memory, however large the file or one of its lines is.
import type { FileHandle } from 'node:fs/promises'
import { KiB } from '#protocol'
import { readAt } from '../../system/regular-file.ts'
import { abridge } from './abridge.ts'

/** `end` is just past the line's newline. `value` is undefined for a line that is not JSON. */
export interface Row {
  start: number
  end: number
  value: unknown
}

/** A longer line is abridged. */
const WINDOW_BYTES = 256 * KiB
const NEWLINE = 10

/**
 * Yields the rows from `start` on. A last line with no newline before `limit` is left out, because it is still being
 * written.
 */
export async function* rowsFrom(file: FileHandle, start: number, limit: number): AsyncGenerator<Row> {
  const buffer = Buffer.allocUnsafe(Math.min(WINDOW_BYTES, Math.max(0, limit - start)))
  for (let position = start; position < limit; ) {
    const window = await readAt(file, buffer.subarray(0, limit - position), position)
    if (window.length === 0) return
    let index = window.indexOf(NEWLINE)
    for (; index >= 0; index = window.indexOf(NEWLINE, index + 1)) {
      const end = position + index + 1
      const text =
        start < position ? await readLong(file, start, end) : window.toString('utf8', start - position, index)
      yield { start, end, value: parse(text) }
      start = end
    }
    position = start > position ? start : position + window.length
  }
}

/** The rows that end by `limit`, newest first. With `needle`, short lines that lack it are passed over unparsed. */
export async function* rowsBefore(file: FileHandle, limit: number, needle?: string): AsyncGenerator<Row> {
  const buffer = Buffer.allocUnsafe(WINDOW_BYTES)
  for (let end = await lineStart(file, limit, buffer); end > 0; ) {
    const position = Math.max(0, end - WINDOW_BYTES)
    const window = await readAt(file, buffer.subarray(0, end - position), position)
    const first = position === 0 ? 0 : window.indexOf(NEWLINE) + 1
    // The file has been cut short or rewritten meanwhile.
    if (window.length < end - position || window.at(-1) !== NEWLINE) return
    if (first === window.length) {
      const start = await lineStart(file, position, buffer)
      yield { start, end, value: parse(await readLong(file, start, end)) }
      end = start
      continue
    }
    if (needle && !window.includes(needle, first)) end = position + first
    while (end > position + first) {
      const start = position + window.subarray(0, end - position - 1).lastIndexOf(NEWLINE) + 1
      const line = window.subarray(start - position, end - position)
      if (!needle || line.includes(needle)) yield { start, end, value: parse(line.toString()) }
      end = start
    }
  }
}

/** Returns the offset at which the line that contains this position begins. */
export async function lineStart(
  file: FileHandle,
  limit: number,
  buffer: Buffer = Buffer.allocUnsafe(Math.min(WINDOW_BYTES, limit)),
): Promise<number> {
  for (let end = limit; end > 0; end -= buffer.length) {
    const position = Math.max(0, end - buffer.length)
    const index = (await readAt(file, buffer.subarray(0, end - position), position)).lastIndexOf(NEWLINE)
    if (index >= 0) return position + index + 1
  }
  return 0
}

function readLong(file: FileHandle, start: number, end: number): Promise<string> {
  async function* chunks(): AsyncGenerator<Buffer> {
    const buffer = Buffer.allocUnsafe(WINDOW_BYTES)
    for (let position = start; position < end; position += WINDOW_BYTES) {
      yield await readAt(file, buffer.subarray(0, end - position), position)
    }
  }
  return abridge(chunks())
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
