import * as v from 'valibot'
import { JsonObject } from '#protocol'
import { followRows, reachFor } from '../transcript.ts'

const ToolCall = v.object({ name: v.string(), args: JsonObject, status: v.string() })
export type ToolCall = v.InferOutput<typeof ToolCall>

/** A message's row is written again whenever it changes. */
const Row = v.object({
  type: v.string(),
  content: v.fallback(v.string(), ''),
  toolCalls: v.optional(v.array(ToolCall), []),
})

const isOpen = ({ status }: ToolCall): boolean => status === 'scheduled'

/** The calls that the model has just made together. Their statuses change only once all of them have ended. */
export function currentCalls(path: string, details: unknown): { calls: ToolCall[]; haveEnded(): boolean } {
  const rows = followRows(Row, path, reachFor(details))
  const calls = rows().findLast(({ toolCalls }) => toolCalls.length > 0)?.toolCalls ?? []
  let ended = false
  return {
    calls: calls.filter(isOpen),
    haveEnded() {
      ended ||= rows().some(({ toolCalls }) => toolCalls.length > 0 && !toolCalls.some(isOpen))
      return ended
    },
  }
}

/** The error that the turn ended on, if it did. */
export function finalError(path: string): string | undefined {
  const last = followRows(Row, path, 256 * 1024)().findLast(({ type }) => ['user', 'gemini', 'error'].includes(type))
  return last?.type === 'error' ? last.content : undefined
}
