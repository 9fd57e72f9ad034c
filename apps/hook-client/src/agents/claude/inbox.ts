// Every session of Claude Code takes messages on a socket of its own. The model is told that they come from a peer.
import { once } from 'node:events'
import { connect } from 'node:net'
import { join } from 'node:path'
import * as v from 'valibot'
import { pause, SECOND } from '#protocol'
import type { Origin } from '../../link/agent.ts'
import type { Conversation } from '../../link/conversation.ts'
import { Refusal } from '../../link/instructions/handlers.ts'
import { readText } from '../../system/files.ts'
import { ifThere, isSuspended } from '../../system/processes.ts'
import { claudeHome } from './sessions.ts'

const LOOK_MS = 500
const DROPPED_MS = 4 * SECOND

const Inbound = v.object({ crossSessionInbound: v.picklist(['accept', 'hold', 'refuse']) })

const LEAD = 'The user sent this from their phone, through nodbell:\n\n'

export const withoutNoteLead = (prompt: string): string =>
  prompt.startsWith(LEAD) ? prompt.slice(LEAD.length) : prompt

/** The user's words in a row of the transcript, where the CLI may have put a line before them and a warning after. */
export function noteIn(row: string): string | undefined {
  const words = row.replace(/^Another Claude session .*\n/, '')
  return words.startsWith(LEAD)
    ? withoutNoteLead(words).replace(/\n\nThis came from another Claude session .*$/, '')
    : undefined
}

/**
 * Whether a note would reach the model. Claude Code holds one for review at the terminal where the session bypasses
 * permissions, unless the user's setting accepts them all. That setting may also hold or refuse them in every mode.
 */
export function takesNotes({ env, attended, modes }: Origin): boolean {
  if (attended === false || !env.CLAUDE_CODE_MESSAGING_SOCKET || !env.CLAUDE_CODE_MESSAGING_TOKEN) return false
  const settings = ifThere(() => JSON.parse(readText(join(claudeHome(env), 'settings.json')) ?? ''))
  if (v.is(Inbound, settings)) return settings.crossSessionInbound === 'accept'
  return modes?.at(-1) !== 'bypassPermissions'
}

/** Resolves once the agent has taken the words, which it does at its next step. */
export async function sendNote(conversation: Conversation, text: string): Promise<void> {
  const { CLAUDE_CODE_MESSAGING_SOCKET: path = '', CLAUDE_CODE_MESSAGING_TOKEN: token } = conversation.origin.env
  const lines = [
    { type: 'auth', token },
    { type: 'user', message: { role: 'user', content: LEAD + text } },
  ]
  const socket = connect(path)
  await once(socket, 'connect').catch(() => Promise.reject(new Refusal('agent_refused')))
  socket.on('error', () => {}).end(lines.map((line) => `${JSON.stringify(line)}\n`).join(''))
  const over = new AbortController()
  const taken = conversation.waitFor((report) => report.type === 'prompted' && !!report.prompt?.includes(text.trim()))
  const isTaken = await Promise.race([taken, staysIdle(conversation, over.signal)]).finally(() => over.abort())
  if (!isTaken) throw new Refusal('agent_refused')
}

/**
 * The socket never replies. If the agent stays idle it has dropped the note, because it would otherwise begin a turn at
 * once.
 */
async function staysIdle(conversation: Conversation, signal: AbortSignal): Promise<false> {
  for (let idleMs = 0; idleMs < DROPPED_MS; ) {
    await pause(LOOK_MS, signal)
    const isIdle = conversation.controls.activity?.() === 'idle' && !isSuspended(conversation.origin.pid)
    idleMs = isIdle ? idleMs + LOOK_MS : 0
  }
  return false
}
