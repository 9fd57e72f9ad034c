// The rows of Gemini CLI's transcript, and what the hooks need to know from them.
import * as v from 'valibot'
import { JsonObject, KiB } from '#protocol'
import { maybe, text, tokens } from '../rows.ts'
import { followRows, reachFor } from '../transcript.ts'

const ToolCall = v.object({
  id: v.string(),
  name: v.string(),
  args: JsonObject,
  status: v.string(),
  result: maybe(
    v.array(v.object({ functionResponse: maybe(v.object({ response: v.object({ output: text, error: text }) })) })),
  ),
})
export type ToolCall = v.InferOutput<typeof ToolCall>

/** A message's row is written again whenever it changes. */
export const Row = v.object({
  id: v.string(),
  type: v.string(),
  timestamp: text,
  content: maybe(v.union([v.string(), v.array(v.object({ text }))])),
  /** What the user typed, where `content` has the files that it names added to it. */
  displayContent: maybe(v.union([v.string(), v.array(v.object({ text }))])),
  toolCalls: v.optional(v.array(ToolCall), []),
  model: text,
  tokens: maybe(v.object({ input: tokens })),
})
export type Row = v.InferOutput<typeof Row>

const LOOK_BACK_BYTES = 256 * KiB

export function textOf({ displayContent, content = '' }: Row): string {
  const words = displayContent ?? content
  return typeof words === 'string' ? words : words.map((part) => part.text ?? '').join('')
}

export const isOpen = ({ status }: ToolCall): boolean => !['success', 'error', 'cancelled'].includes(status)

/** Esc calls no hook. It leaves this row, whether it ends a reply, a prompt or a running command. */
export const isCancellation = (row: Row): boolean => row.type === 'info' && textOf(row) === 'Request cancelled.'

/**
 * Whether a row is a message from the user or the model, an error or a cancellation. Rows of cancelled calls may come
 * after it.
 */
const isStep = (row: Row): boolean =>
  row.type === 'info'
    ? isCancellation(row)
    : textOf(row) !== '' && row.type !== 'warning' && row.toolCalls.every(isOpen)

/** Returns a function that gives the last step that the transcript has gained since it was last called. */
export function followSteps(path: string | undefined): () => Row | undefined {
  const rows = followRows(Row, path, LOOK_BACK_BYTES)
  return () => rows().findLast(isStep)
}

export const lastStep = (path: string): Row | undefined => followSteps(path)()

/** The calls that the model has just made together. Their statuses change only once all of them have ended. */
export function currentCalls(
  path: string,
  details: unknown,
): { calls: ToolCall[]; said: string | undefined; haveEnded(): boolean } {
  const rows = followRows(Row, path, reachFor(details))
  const message = rows().findLast(({ toolCalls }) => toolCalls.length > 0)
  let ended = false
  return {
    calls: message?.toolCalls.filter(isOpen) ?? [],
    said: (message && textOf(message)) || undefined,
    haveEnded() {
      ended ||= rows().some(({ toolCalls }) => toolCalls.length > 0 && !toolCalls.some(isOpen))
      return ended
    },
  }
}
