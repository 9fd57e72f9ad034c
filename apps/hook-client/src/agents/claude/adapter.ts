import * as v from 'valibot'
import type { Adapter, Occasion, Origin } from '../agent.ts'
import { parseInput, unknownEvent } from '../parse.ts'
import { HookInput, originOf } from './input.ts'
import { backgroundSessions } from './sessions.ts'
import { dialogWatcher } from './sighting.ts'
import { finalError } from './transcript.ts'

const text = v.optional(v.string(), '')
const Notification = v.object({ notification_type: text, title: v.optional(v.string()), message: text })
const Failure = v.object({ error: v.optional(v.string(), 'unknown'), last_assistant_message: text })
const Task = v.object({ type: text, status: text, description: text, command: text })
const Stop = v.object({
  last_assistant_message: v.nullish(v.string(), ''),
  background_tasks: v.optional(v.array(Task), []),
})

export const read: Adapter = async (json, env) => {
  const input = parseInput(HookInput, json)
  const origin = originOf(input, env)

  switch (input.hook_event_name) {
    case 'PermissionRequest':
      return (await import('./permission.ts')).readPermissionRequest(json, input, origin, env)
    case 'Elicitation':
      return (await import('./form.ts')).readElicitation(json, origin, env)
    case 'Notification':
      return readNotification(parseInput(Notification, json), origin, env)
    case 'Stop':
      return readStop(parseInput(Stop, json), origin)
    case 'UserPromptSubmit': {
      // The agent also prompts itself, when a background task ends or a hook wakes it.
      const { prompt } = parseInput(v.object({ prompt: text }), json)
      return { origin, type: 'working', prompt: prompt.startsWith('<task-notification>') ? undefined : prompt }
    }
    // Under -p this hook is killed as it starts, so there SessionEnd reports the failure.
    case 'StopFailure': {
      const { error, last_assistant_message } = parseInput(Failure, json)
      return origin.attended === false ? undefined : failed(origin, error, last_assistant_message)
    }
    case 'SessionEnd': {
      const error = origin.attended === false && finalError(input.transcript_path)
      return error ? failed(origin, error.reason, error.message) : { origin, type: 'ended' }
    }
    case 'Interrupt':
      return { origin, type: 'ended' }
    default:
      throw unknownEvent(input.hook_event_name)
  }
}

function readNotification(
  { notification_type, title, message }: v.InferOutput<typeof Notification>,
  origin: Origin,
  env: NodeJS.ProcessEnv,
): Occasion | undefined {
  switch (notification_type) {
    case 'permission_prompt':
    case 'elicitation_dialog':
    case 'elicitation_url_dialog':
      return dialog(origin, message, env)
    case 'agent_needs_input': {
      // The session that lists the background ones sends this, so a prompt is put down to the one that shows it.
      const { pid, sessionId } =
        backgroundSessions(env).find(
          ({ name, status }) => status === 'waiting' && message.startsWith(`${name} needs `),
        ) ?? {}
      if (pid && sessionId) return dialog({ ...origin, pid, conversation: sessionId }, message, env)
      return {
        origin,
        type: 'notice',
        urgency: 'high',
        body: { subject: { kind: 'attention', message: [title, message].filter(Boolean).join(': ') } },
      }
    }
    // The first repeats Stop, and the others follow from something that the user has just done.
    case 'idle_prompt':
    case 'auth_success':
    case 'elicitation_response':
    case 'elicitation_complete':
      return undefined
    default:
      return {
        origin,
        type: 'notice',
        urgency: 'normal',
        body: { subject: { kind: 'message', title, text: message || notification_type, markdown: true } },
      }
  }
}

function dialog(origin: Origin, message: string, env: NodeJS.ProcessEnv): Occasion {
  const look = dialogWatcher(origin.pid, env, 'shown')
  return { origin, type: 'prompt', body: { subject: { kind: 'attention', message } }, look }
}

function readStop(
  { last_assistant_message, background_tasks }: v.InferOutput<typeof Stop>,
  origin: Origin,
): Occasion | undefined {
  const tasks = background_tasks.filter(({ status }) => status === 'running')
  // A subagent's end starts another turn, whose Stop rings. A shell may be a server that never ends.
  if (tasks.some(({ type }) => type === 'subagent')) return undefined
  return {
    origin,
    type: 'finished',
    message: last_assistant_message,
    running: tasks.map(({ command, description }) => command || description),
    // An asyncRewake hook wakes the agent by exiting 2. Under -p, waiting for that would block the run.
    reply: origin.attended
      ? (reply) => ({
          stderr: `The user sent this follow-up from their phone, through nodbell:\n\n${reply}`,
          exitCode: 2,
        })
      : undefined,
  }
}

function failed(origin: Origin, reason: string, message: string): Occasion {
  return { origin, type: 'notice', urgency: 'normal', body: { subject: { kind: 'failed', reason, message } } }
}
