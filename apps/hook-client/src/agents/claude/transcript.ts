// The transcript's format is no documented promise. What is read here is a hint, and whatever does not fit is skipped.
import { closeSync, openSync, readSync, statSync } from 'node:fs'
import * as v from 'valibot'
import { limits } from '#protocol'

const text = v.optional(v.string())
const Block = v.object({
  type: v.string(),
  id: text,
  name: text,
  input: v.optional(v.unknown()),
  tool_use_id: text,
  text,
})
const Row = v.object({
  type: v.string(),
  toolUseId: text,
  isApiErrorMessage: v.optional(v.boolean()),
  error: v.optional(v.unknown()),
  message: v.optional(v.object({ content: v.fallback(v.array(Block), []) })),
})
export type Row = v.InferOutput<typeof Row>

/** Returns a function that gives the rows added since it was last called, starting `back` bytes before the end. */
export function follow(path: string | undefined, back: number): () => Row[] {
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
      return whole.toString().split('\n').flatMap(parseRow)
    } catch {
      return []
    }
  }
}

/** The API error that the conversation ended on, if it did. */
export function finalError(path: string | undefined): { reason: string; message: string } | undefined {
  const last = follow(path, 256 * 1024)().findLast(({ type }) => type === 'assistant')
  if (!last?.isApiErrorMessage) return undefined
  return {
    reason: typeof last.error === 'string' ? last.error : 'unknown',
    message: last.message?.content[0]?.text ?? '',
  }
}

function parseRow(line: string): Row[] {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Row), line)
  return parsed.success ? [parsed.output] : []
}

function readRange(path: string, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length)
  const file = openSync(path, 'r')
  try {
    return buffer.subarray(0, readSync(file, buffer, 0, length, position))
  } finally {
    closeSync(file)
  }
}
