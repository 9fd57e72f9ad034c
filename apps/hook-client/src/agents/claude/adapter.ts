import * as v from 'valibot'
import type { Origin } from '../../link/agent.ts'
import type { Environment } from '../../link/environment.ts'
import type { Adapter, Deferred, Occasion } from '../agent.ts'
import { parseInput, unknownEvent } from '../parse.ts'
import { denialOf } from '../verdict.ts'
import { attach } from './controls.ts'
import { formDenial, readElicitation } from './form.ts'
import { withoutNoteLead } from './inbox.ts'
import { HookInput, originOf } from './input.ts'
import { readNotification } from './notification.ts'
import { readPermissionDenied, readPermissionRequest } from './permission.ts'
import { finalError, resetTimeOf } from './transcript.ts'

export const claude: Adapter = { read, attach, denial: (json, reason) => denialOf(json, reason) ?? formDenial(json) }

const text = v.optional(v.string(), '')
const Failure = v.object({ error: v.optional(v.string(), 'unknown'), last_assistant_message: text })
const Task = v.object({ type: text, status: text, description: text, command: text })
const Stop = v.object({
  last_assistant_message: v.nullish(v.string(), ''),
  background_tasks: v.optional(v.array(Task), []),
})

async function read(json: unknown, env: Environment, parent: number): Promise<Occasion | Deferred | undefined> {
  const input = parseInput(HookInput, json)
  const origin = originOf(input, env, parent)
  switch (input.hook_event_name) {
    case 'SessionStart':
      return { origin, type: 'opened' }
    case 'PermissionRequest':
      return readPermissionRequest(json, input, origin)
    case 'PermissionDenied':
      return readPermissionDenied(json, input, origin)
    case 'Elicitation':
      return readElicitation(json, origin)
    case 'Notification':
      return readNotification(json, origin)
    case 'UserPromptSubmit': {
      // The agent also prompts itself, when a background task ends.
      const { prompt } = parseInput(v.object({ prompt: text }), json)
      const isOwn = prompt.startsWith('<task-notification>')
      return { origin, type: 'prompted', prompt: isOwn ? undefined : withoutNoteLead(prompt) }
    }
    case 'Stop':
      return readStop(parseInput(Stop, json), origin)
    case 'StopFailure': {
      const { error, last_assistant_message } = parseInput(Failure, json)
      const resetsAt =
        error === 'rate_limit' ? await resetTimeOf(input.transcript_path, last_assistant_message) : undefined
      return { origin, type: 'failed', reason: error, message: last_assistant_message, resetsAt }
    }
    case 'Interrupt':
      return { origin, type: 'interrupted', atTerminal: parseInput(v.object({ via: text }), json).via === 'terminal' }
    case 'SessionEnd': {
      // Under -p the hook for a failure is killed as it starts, so the end of the run reports it.
      const failure = origin.attended === false ? finalError(input.transcript_path) : undefined
      return {
        origin,
        type: 'closed',
        abruptly: parseInput(v.object({ reason: text }), json).reason === 'other',
        failure,
      }
    }
    default:
      throw unknownEvent(input.hook_event_name)
  }
}

function readStop({ last_assistant_message, background_tasks }: v.InferOutput<typeof Stop>, origin: Origin): Occasion {
  const tasks = background_tasks.filter(({ status }) => status === 'running')
  return {
    origin,
    type: 'stopped',
    message: last_assistant_message,
    // A background shell may be a server that never ends, so the notice names it and does not wait. The other two kinds
    // begin another turn.
    running: tasks.filter(({ type }) => type !== 'subagent').map(({ command, description }) => command || description),
    waitsFor: (['subagent', 'monitor'] as const).find((kind) => tasks.some(({ type }) => type === kind)),
  }
}
