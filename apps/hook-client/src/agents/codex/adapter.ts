import * as v from 'valibot'
import { JsonObject } from '#protocol'
import type { Adapter } from '../agent.ts'
import { parseInput, unknownEvent } from '../parse.ts'
import { questionsToRead } from '../questions.ts'
import { HookInput, originOf } from './origin.ts'
import { findCall } from './transcript.ts'

const text = v.nullish(v.string(), '')
const ToolUse = v.object({ tool_name: v.string(), tool_input: JsonObject, tool_use_id: v.string() })

export const read: Adapter = async (json, _env, pid = process.ppid) => {
  const input = parseInput(HookInput, json)
  if (input.hook_event_name === 'PermissionRequest')
    return (await import('./permission.ts')).readPermissionRequest(json, input, pid)
  // A subagent's turns are no news: the conversation is working all the while.
  if (input.agent_id) return undefined
  const origin = originOf(input, pid)

  switch (input.hook_event_name) {
    case 'PreToolUse': {
      const { tool_name, tool_input, tool_use_id } = parseInput(ToolUse, json)
      if (tool_name !== 'request_user_input' || origin.attended === false) return undefined
      const { look } = findCall(input, tool_input, ({ call_id }) => call_id === tool_use_id)
      return { origin, type: 'prompt', body: questionsToRead(tool_input, tool_name), isNew: true, look }
    }
    case 'UserPromptSubmit':
      return { origin, type: 'working', prompt: parseInput(v.object({ prompt: text }), json).prompt }
    case 'Stop': {
      const message = parseInput(v.object({ last_assistant_message: text }), json).last_assistant_message
      return { origin, type: 'finished', message, running: [] }
    }
    case 'Interrupt':
    case 'SessionEnd':
      return { origin, type: 'ended' }
    default:
      throw unknownEvent(input.hook_event_name)
  }
}
