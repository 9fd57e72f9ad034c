// Codex's hooks report a conversation's turns. Its prompts come from the shared server if it runs there, and otherwise
// from the hooks.
import * as v from 'valibot'
import { JsonObject } from '#protocol'
import type { Origin } from '../../link/agent.ts'
import type { Conversation } from '../../link/conversation.ts'
import type { Report } from '../../link/core/conversation.ts'
import type { Environment } from '../../link/environment.ts'
import type { Adapter, Deferred, Occasion } from '../agent.ts'
import { parseInput, unknownEvent } from '../parse.ts'
import { questionsToRead } from '../questions.ts'
import { denialOf } from '../verdict.ts'
import { findCall } from './call.ts'
import { attach, attached } from './controls.ts'
import { HookInput, originOf } from './origin.ts'
import { readPermissionRequest } from './permission.ts'
import { finalError } from './turns.ts'

const text = v.nullish(v.string(), '')
const ToolUse = v.object({ tool_name: v.string(), tool_input: JsonObject, tool_use_id: v.string() })

type Asking = Occasion & { type: 'request' | 'prompt' }

export const codex: Adapter = { read, attach, denial: denialOf }

async function read(json: unknown, env: Environment, pid: number): Promise<Occasion | Deferred | undefined> {
  const input = parseInput(HookInput, json)
  // A subagent's turns are not reported, because the conversation is working throughout.
  if (input.agent_id && input.hook_event_name !== 'PermissionRequest') return undefined
  const origin = originOf(input, env, pid)
  const deferred = (resolve: Deferred['resolve']): Deferred => ({ type: 'deferred', origin, resolve })

  /**
   * A waiting hook hides the prompt from the terminal and the server's clients, so the hook asks only if the server
   * will not.
   */
  function unlessServerAsks(readAsking: () => Promise<Asking | undefined>): Deferred | Promise<Asking | undefined> {
    if (!origin.terminals) return readAsking()
    return deferred(async (conversation) => {
      const channel = attached.get(conversation)?.channel
      if (await channel?.covers(input.agent_id ?? input.session_id)) return undefined
      const asking = await readAsking()
      if (asking?.body.entry) channel?.leaveToHook(asking.body.entry)
      return asking
    })
  }

  switch (input.hook_event_name) {
    case 'PermissionRequest':
      return unlessServerAsks(() => readPermissionRequest(json, input, origin))
    case 'PreToolUse':
      return unlessServerAsks(() => readQuestions(parseInput(ToolUse, json), origin))
    case 'UserPromptSubmit':
      return deferred(async (conversation) =>
        prompted(conversation, parseInput(v.object({ prompt: text }), json).prompt),
      )
    case 'Stop': {
      const message = parseInput(v.object({ last_assistant_message: text }), json).last_assistant_message
      return deferred(async (conversation) => {
        const visit = await attached.get(conversation)?.channel.join()
        const report = visit ? visit.stopped(message) : ({ type: 'stopped', message, running: [] } satisfies Report)
        return report && { origin, ...report }
      })
    }
    case 'Interrupt':
      // Any client of the server may have interrupted the turn, so it is not attributed to the terminal.
      return { origin, type: 'interrupted', atTerminal: !origin.terminals }
    case 'SessionEnd':
      return {
        origin,
        type: 'closed',
        abruptly: false,
        failure: origin.attended === false ? finalError(origin) : undefined,
      }
    default:
      throw unknownEvent(input.hook_event_name)
  }
}

function prompted(conversation: Conversation, prompt: string): Occasion {
  const { turns, channel } = attached.get(conversation) ?? {}
  // Unread rows of the transcript belong to the previous turn, so they are read before the new one is reported.
  turns?.look()
  void channel?.join()
  return {
    origin: conversation.origin,
    type: 'prompted',
    prompt: channel?.current()?.isReason(prompt) ? undefined : prompt,
  }
}

async function readQuestions(use: v.InferOutput<typeof ToolUse>, origin: Origin): Promise<Asking | undefined> {
  const { tool_name, tool_input, tool_use_id: entry } = use
  if (tool_name !== 'request_user_input' || origin.attended === false) return undefined
  const { look, said } = await findCall(origin.transcript, tool_input, ({ call_id }) => call_id === entry)
  const body = { ...questionsToRead(tool_input, tool_name), why: { said }, entry }
  return { origin, type: 'prompt', body, isNew: true, look }
}
