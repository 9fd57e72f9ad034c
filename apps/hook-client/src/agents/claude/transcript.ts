import { join } from 'node:path'
import * as v from 'valibot'
import { pause, SECOND } from '#protocol'
import { readText } from '../../system/files.ts'
import { ifThere } from '../../system/processes.ts'
import { followRows } from '../transcript.ts'
import type { HookInput } from './input.ts'

const text = v.optional(v.string())
const Block = v.object({
  type: v.string(),
  id: text,
  name: text,
  input: v.optional(v.unknown()),
  tool_use_id: text,
  content: v.fallback(v.string(), ''),
  text,
})
const Row = v.object({
  type: v.string(),
  toolUseId: text,
  isApiErrorMessage: v.optional(v.boolean()),
  error: v.optional(v.unknown()),
  quotaLimits: v.fallback(
    v.optional(v.object({ resetsAt: v.pipe(v.number(), v.integer(), v.maxValue(2 ** 32)) })),
    undefined,
  ),
  message: v.optional(v.object({ content: v.fallback(v.array(Block), []) })),
})
export type Row = v.InferOutput<typeof Row>

export const follow = (path: string | undefined, back: number): (() => Row[]) => followRows(Row, path, back)

export const subagentsFolder = (transcript: string): string => join(transcript.replace(/\.jsonl$/, ''), 'subagents')

/** The path of a subagent's files, without their extension. */
function subagentFiles({ transcript_path = '', agent_id }: HookInput): string {
  return join(subagentsFolder(transcript_path), `agent-${agent_id}`)
}

/** The transcript of the agent or subagent that called the hook. */
export function transcriptOf(hook: HookInput): string | undefined {
  return hook.transcript_path && hook.agent_id ? `${subagentFiles(hook)}.jsonl` : hook.transcript_path
}

/** The few words in which the agent described the subagent's task. */
export function subagentTask(hook: HookInput): string | undefined {
  const Meta = v.pipe(v.string(), v.parseJson(), v.object({ description: v.string() }))
  return ifThere(() => v.parse(Meta, readText(`${subagentFiles(hook)}.meta.json`)).description) || undefined
}

/** The agent writes its transcript a moment after it calls a hook. */
const LAG_MS = 500
const LOOK_MS = 25

/** `resetsAt` is known for a subscription's limit, and not for an API key's. */
type ApiError = { reason: string; message: string; resetsAt: number | undefined }

/** The API error that the conversation ended on, if it did. */
export function finalError(path: string | undefined): ApiError | undefined {
  const last = follow(path, 256 * 1024)().findLast(({ type }) => type === 'assistant')
  if (!last?.isApiErrorMessage) return undefined
  return {
    reason: typeof last.error === 'string' ? last.error : 'unknown',
    message: last.message?.content[0]?.text ?? '',
    resetsAt: last.quotaLimits && last.quotaLimits.resetsAt * SECOND,
  }
}

/** Returns when the usage limit resets, for a turn that has just failed with this message. */
export async function resetTimeOf(path: string | undefined, message: string): Promise<number | undefined> {
  for (let waitedMs = 0; path && waitedMs < LAG_MS; waitedMs += LOOK_MS) {
    const error = finalError(path)
    if (error?.message === message) return error.resetsAt
    await pause(LOOK_MS)
  }
  return undefined
}
