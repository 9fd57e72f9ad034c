import * as v from 'valibot'
import { JsonObject } from '#protocol'
import type { Environment } from '../../link/environment.ts'
import type { Adapter, Occasion } from '../agent.ts'
import { parseInput, unknownEvent } from '../parse.ts'
import { questionsToRead } from '../questions.ts'
import { denialOf } from '../verdict.ts'
import { HookInput, originOf } from './origin.ts'
import { readPermissionRequest } from './permission.ts'
import { findCall } from './transcript.ts'

const text = v.nullish(v.string(), '')
const ToolUse = v.object({ tool_name: v.string(), tool_input: JsonObject, tool_use_id: v.string() })

export const codex: Adapter = { read, denial: denialOf }

async function read(json: unknown, env: Environment, pid: number): Promise<Occasion | undefined> {
  const input = parseInput(HookInput, json)
  if (input.hook_event_name === 'PermissionRequest') return readPermissionRequest(json, input, env, pid)
  // A subagent's turns are no news: the conversation is working all the while.
  if (input.agent_id) return undefined
  const origin = originOf(input, env, pid)

  switch (input.hook_event_name) {
    case 'PreToolUse': {
      const { tool_name, tool_input, tool_use_id } = parseInput(ToolUse, json)
      if (tool_name !== 'request_user_input' || origin.attended === false) return undefined
      const { look } = findCall(input, tool_input, ({ call_id }) => call_id === tool_use_id)
      return { origin, type: 'prompt', body: questionsToRead(tool_input, tool_name), isNew: true, look }
    }
    case 'UserPromptSubmit':
      return { origin, type: 'prompted', prompt: parseInput(v.object({ prompt: text }), json).prompt }
    case 'Stop': {
      const message = parseInput(v.object({ last_assistant_message: text }), json).last_assistant_message
      return { origin, type: 'stopped', message, running: [] }
    }
    case 'Interrupt':
      return { origin, type: 'interrupted', atTerminal: true }
    case 'SessionEnd':
      return { origin, type: 'closed', abruptly: false }
    default:
      throw unknownEvent(input.hook_event_name)
  }
}
