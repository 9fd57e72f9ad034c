// Reads an agent's transcript, which is a file of JSON lines. The formats are undocumented and may change, so rows that
// do not match are skipped.
import { readSync, statSync } from 'node:fs'
import * as v from 'valibot'
import { limits } from '#protocol'
import { withRegularFileSync } from '../system/regular-file.ts'

type Path = string | null | undefined

const LOOK_BACK_BYTES = 1024 * 1024

/** How far before the end to start, so as to find the row of a call with this input. */
export const reachFor = (input: unknown): number => LOOK_BACK_BYTES + 2 * Buffer.byteLength(JSON.stringify(input))

/** Returns a function that gives the rows added since it was last called, starting `back` bytes before the end. */
export function followRows<Row>(schema: v.GenericSchema<unknown, Row>, path: Path, back: number): () => Row[] {
  let offset: number | undefined
  return () => {
    try {
      const { size } = statSync(path as string)
      offset ??= Math.max(0, size - back)
      if (size <= offset) return []
      const added = readRange(path as string, offset, Math.min(size - offset, 4 * limits.hookInputBytes))
      // The last line may be only half written.
      const whole = added.subarray(0, added.lastIndexOf('\n') + 1)
      offset += whole.length
      return parseRows(schema, whole)
    } catch {
      return []
    }
  }
}

/** The rows near the start. */
export function firstRows<Row>(schema: v.GenericSchema<unknown, Row>, path: Path): Row[] {
  try {
    return parseRows(schema, readRange(path as string, 0, LOOK_BACK_BYTES))
  } catch {
    return []
  }
}

function parseRows<Row>(schema: v.GenericSchema<unknown, Row>, lines: Buffer): Row[] {
  const Line = v.pipe(v.string(), v.parseJson(), schema)
  return lines
    .toString()
    .split('\n')
    .flatMap((line) => {
      const parsed = v.safeParse(Line, line)
      return parsed.success ? [parsed.output] : []
    })
}

function readRange(path: string, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length)
  return withRegularFileSync(path, (file) => buffer.subarray(0, readSync(file, buffer, 0, length, position)))
}
