// Finds a tool call in Codex's transcript, which has arguments that hooks and the server's clients are not given.
import * as v from 'valibot'
import { JsonObject, MiB, pause } from '#protocol'
import type { PromptState } from '../../link/core/request.ts'
import { maybe, text } from '../rows.ts'
import { followRows, reachFor } from '../transcript.ts'

/** What a turn runs with. */
const Settings = v.object({ approval_policy: text, approvals_reviewer: text })
export type Settings = v.InferOutput<typeof Settings>

const Row = v.object({
  type: v.string(),
  payload: v.object({
    ...Settings.entries,
    type: text,
    call_id: text,
    name: text,
    namespace: text,
    arguments: v.fallback(v.pipe(v.string(), v.parseJson(), JsonObject), {}),
    input: text,
    item: maybe(v.object({ type: text, content: v.array(v.object({ text })) })),
  }),
})
type Row = v.InferOutput<typeof Row>

const TurnContext = v.object({ type: v.literal('turn_context'), payload: Settings })

/** A tool call as the model made it. */
export type ModelCall = Pick<Row['payload'], 'call_id' | 'name' | 'namespace' | 'arguments' | 'input'>

export interface CallInTranscript {
  /** Each is absent where the transcript does not tell. */
  settings: Settings
  /** The unfinished calls that match. If there are several, it cannot be known which one is meant. */
  calls: ModelCall[]
  /** What the agent last said in this turn. */
  said: string | undefined
  /** Whether the call has ended. A command that is allowed counts as open until its first output. */
  look(): PromptState
}

/** Codex writes its transcript in the background, so a call may be asked about just before its row is there. */
const [WRITE_MS, LOOK_MS] = [300, 20]
/** How far back the start of a long turn is looked for. */
const TURN_BYTES = 16 * MiB

export async function findCall(
  path: string | null | undefined,
  input: unknown,
  fits: (call: ModelCall) => boolean,
): Promise<CallInTranscript> {
  const rows = followRows(Row, path, reachFor(input))
  const open = new Map<string | undefined, ModelCall>()
  let wasSeen = false
  let settings: Settings | undefined
  let said: string | undefined

  function read(): void {
    for (const { type, payload } of rows()) {
      if (payload.type?.endsWith('_call_output')) open.delete(payload.call_id)
      if (wasSeen) continue
      if (payload.type === 'task_started') open.clear()
      else if (payload.type?.endsWith('_call') && fits(payload)) open.set(payload.call_id, payload)
      else if (type === 'turn_context') settings = payload
      else if (payload.item?.type === 'UserMessage') said = undefined
      else if (payload.item?.type === 'AgentMessage') said = payload.item.content.map(({ text }) => text).join('')
    }
    wasSeen ||= open.size > 0
  }

  read()
  for (let waited = 0; path && !wasSeen && waited < WRITE_MS; waited += LOOK_MS) await pause(LOOK_MS).then(read)
  return {
    settings: settings ?? followRows(TurnContext, path, TURN_BYTES)().at(-1)?.payload ?? {},
    calls: [...open.values()],
    said,
    look() {
      read()
      return wasSeen && open.size === 0 ? 'ended' : 'unknown'
    },
  }
}

/**
 * Whether allowing a command may run it outside Codex's sandbox. It is assumed to, unless there is evidence that it
 * will not.
 */
export function leavesSandbox({ calls, settings }: CallInTranscript): boolean {
  // Under the other policies, an allowed command that fails in the sandbox is run again outside it.
  const asksFirst = settings.approval_policy === 'on-request'
  return (
    !asksFirst || calls.length === 0 || calls.some((call) => call.arguments.sandbox_permissions === 'require_escalated')
  )
}
