import * as v from 'valibot'
import type { Origin } from '../../link/agent.ts'
import { childrenOf, commandLineOf } from '../../system/processes.ts'
import type { Occasion } from '../agent.ts'
import { parseInput } from '../parse.ts'
import { backgroundSessions } from './sessions.ts'
import { dialogWatcher } from './watchers.ts'

const text = v.optional(v.string(), '')
const Notification = v.object({ notification_type: text, title: v.optional(v.string()), message: text })

export function readNotification(json: unknown, origin: Origin): Occasion | undefined {
  const { notification_type: type, title, message } = parseInput(Notification, json)
  const attention = { subject: { kind: 'attention', message: [title, message].filter(Boolean).join(': ') } } as const
  const news = { subject: { kind: 'message', title, text: message || type, markdown: true } } as const
  switch (type) {
    case 'permission_prompt':
    // A teammate's prompt, which shows in the terminal of the session that leads the team.
    case 'worker_permission_prompt':
    case 'elicitation_dialog':
    case 'elicitation_url_dialog':
      return dialog(origin, message)
    case 'agent_needs_input': {
      // This comes from the session that lists the background sessions, so the prompt is attributed to the one that is
      // waiting.
      const { pid, sessionId } =
        backgroundSessions(origin.env).find(
          ({ name, status }) => status === 'waiting' && message.startsWith(`${name} needs `),
        ) ?? {}
      if (pid && sessionId) return dialog(originOfListed(origin, pid, sessionId), message)
      return { origin, type: 'prompt', body: attention, look: () => 'unknown' }
    }
    // After a usage limit, the agent has not gone on by itself, and waits for the user.
    case 'quota_auto_resume_stale':
    case 'quota_auto_resume_disabled':
      return { origin, type: 'prompt', body: attention, look: () => 'unknown' }
    // It has gone on by itself, so nobody is needed.
    case 'quota_auto_resume_fired':
      return { origin, type: 'notice', urgency: 'none', body: news }
    // The first repeats Stop, and the others follow from something that the user has just done.
    case 'idle_prompt':
    case 'auth_success':
    case 'elicitation_response':
    case 'elicitation_complete':
      return undefined
    // Among these is `push_notification`, with which the agent itself asks to ring the user.
    default:
      return { origin, type: 'notice', urgency: 'normal', body: news }
  }
}

/**
 * The origin of a background session. The hook's inbox, mode and transcript belong to the session that lists it, so
 * they are dropped.
 */
function originOfListed(origin: Origin, pid: number, conversation: string): Origin {
  const { CLAUDE_CODE_MESSAGING_SOCKET, CLAUDE_CODE_MESSAGING_TOKEN, ...env } = origin.env
  return { ...origin, pid, conversation, env, modes: [], transcript: undefined }
}

function dialog(origin: Origin, message: string): Occasion {
  const isHook = (pid: number): boolean =>
    pid !== process.pid && /nodbell\S* hook\b/.test(commandLineOf(pid)?.join(' ') ?? '')
  return {
    origin,
    type: 'prompt',
    body: { subject: { kind: 'attention', message } },
    isRepeat: childrenOf(origin.pid).some(isHook),
    look: dialogWatcher(origin, 'shown'),
  }
}
