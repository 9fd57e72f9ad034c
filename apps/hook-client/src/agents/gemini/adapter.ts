import { basename } from 'node:path'
import * as v from 'valibot'
import type { Origin } from '../../link/agent.ts'
import type { Environment } from '../../link/environment.ts'
import { commandLineOf, terminalOf } from '../../system/processes.ts'
import type { Adapter, Deferred, Occasion } from '../agent.ts'
import { parseInput, unknownEvent } from '../parse.ts'
import { attach } from './controls.ts'
import { Notification, readPrompt } from './prompt.ts'
import { isCancellation, lastStep, textOf } from './transcript.ts'

const text = v.optional(v.string(), '')
const HookInput = v.object({
  hook_event_name: v.string(),
  session_id: v.string(),
  cwd: v.string(),
  transcript_path: text,
})

/** What Gemini CLI sends in place of an empty message. */
const NO_MESSAGE = '[no response text]'

export const gemini: Adapter = { read, attach }

async function read(json: unknown, env: Environment, pid: number): Promise<Occasion | Deferred> {
  const { hook_event_name: event, session_id, cwd, transcript_path: transcript } = parseInput(HookInput, json)
  const origin: Origin = {
    adapter: 'gemini',
    agent: 'Gemini CLI',
    // The session's id can change in the middle of a turn, and the transcript's name does not.
    conversation: basename(transcript, '.jsonl') || session_id,
    root: cwd,
    pid,
    attended: isAttended(pid),
    transcript: transcript || undefined,
    env,
  }

  switch (event) {
    case 'Notification': {
      const notification = parseInput(Notification, json)
      if (notification.notification_type === 'ToolPermission') return readPrompt(notification, transcript, origin)
      const subject = { kind: 'message', text: notification.message || notification.notification_type } as const
      return { origin, type: 'notice', urgency: 'normal', body: { subject } }
    }
    case 'SessionStart':
      return { origin, type: 'opened' }
    case 'BeforeAgent': {
      const { prompt } = parseInput(v.object({ prompt: text }), json)
      return {
        type: 'deferred',
        origin,
        async resolve(conversation) {
          // Unread rows of the transcript belong to the previous turn, so they are read before the new one is reported.
          conversation.controls.activity?.()
          return { origin, type: 'prompted', prompt }
        },
      }
    }
    case 'AfterAgent': {
      const response = parseInput(v.object({ prompt_response: text }), json).prompt_response
      const last = lastStep(transcript)
      if (last?.type === 'error') return { origin, type: 'failed', reason: 'unknown', message: textOf(last) }
      if (last && isCancellation(last)) return { origin, type: 'interrupted', atTerminal: true }
      return { origin, type: 'stopped', message: response === NO_MESSAGE ? '' : response, running: [] }
    }
    case 'SessionEnd': {
      // Closing the terminal gives the same reason as /quit. A user who quits on purpose cancels the running turn
      // first, which tells the two apart.
      const last = lastStep(transcript)
      const isExit = parseInput(v.object({ reason: text }), json).reason === 'exit'
      return { origin, type: 'closed', abruptly: isExit && !(last && isCancellation(last)) }
    }
    default:
      throw unknownEvent(event)
  }
}

function isAttended(pid: number): boolean | undefined {
  const words = commandLineOf(pid) ?? []
  // With these options, an editor controls the CLI.
  if (words.some((word) => /^--(experimental-)?acp$/.test(word))) return undefined
  return terminalOf(pid) !== undefined && !words.some((word) => /^(-p|--prompt)(=|$)/.test(word))
}
