import * as v from 'valibot'
import { followRows } from '../transcript.ts'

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

export const follow = (path: string | undefined, back: number): (() => Row[]) => followRows(Row, path, back)

/** The API error that the conversation ended on, if it did. */
export function finalError(path: string | undefined): { reason: string; message: string } | undefined {
  const last = follow(path, 256 * 1024)().findLast(({ type }) => type === 'assistant')
  if (!last?.isApiErrorMessage) return undefined
  return {
    reason: typeof last.error === 'string' ? last.error : 'unknown',
    message: last.message?.content[0]?.text ?? '',
  }
}
