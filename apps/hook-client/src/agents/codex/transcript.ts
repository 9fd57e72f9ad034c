import * as v from 'valibot'
import { JsonObject } from '#protocol'
import type { PromptState } from '../../link/core/request.ts'
import { firstRows, followRows, reachFor } from '../transcript.ts'
import type { HookInput } from './origin.ts'

const text = v.optional(v.string())
const Row = v.object({
  type: v.string(),
  payload: v.object({
    type: text,
    cwd: text,
    call_id: text,
    name: text,
    namespace: text,
    arguments: v.fallback(v.pipe(v.string(), v.parseJson(), JsonObject), {}),
    input: text,
  }),
})
type Row = v.InferOutput<typeof Row>

/** A tool call as the model made it, which is more than the hook is told. */
export type ModelCall = Row['payload']

export interface CallInTranscript {
  /** The conversation's own directory. */
  root: string | undefined
  /** The call, if just one that is open fits. */
  call: ModelCall | undefined
  /** Whether the call has ended. A command that is allowed counts as open until its first output. */
  look(): PromptState
}

export function findCall(hook: HookInput, input: unknown, fits: (call: ModelCall) => boolean): CallInTranscript {
  const rows = followRows(Row, hook.transcript_path, reachFor(input))
  const open = new Map<string | undefined, ModelCall>()
  let wasSeen = false

  function read(): Row[] {
    const added = rows()
    for (const { payload } of added) {
      if (payload.type === 'task_started' && !wasSeen) open.clear()
      else if (payload.type?.endsWith('_call_output')) open.delete(payload.call_id)
      else if (payload.type?.endsWith('_call') && !wasSeen && fits(payload)) open.set(payload.call_id, payload)
    }
    wasSeen ||= open.size > 0
    return added
  }

  const isContext = ({ type }: Row): boolean => type === 'turn_context' || type === 'session_meta'
  const context = read().findLast(isContext) ?? firstRows(Row, hook.transcript_path).findLast(isContext)
  return {
    root: context?.payload.cwd,
    call: open.size === 1 ? [...open.values()][0] : undefined,
    look() {
      read()
      return wasSeen && open.size === 0 ? 'ended' : 'unknown'
    },
  }
}
