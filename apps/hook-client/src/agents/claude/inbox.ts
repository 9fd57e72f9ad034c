// Every session of Claude Code takes messages on a socket of its own. The model is told that they come from a peer.
import { once } from 'node:events'
import { connect } from 'node:net'
import type { Conversation } from '../../link/conversation.ts'
import { Refusal } from '../../link/instructions/handlers.ts'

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

export function hasInbox({ origin: { env, attended } }: Conversation): boolean {
  return attended !== false && !!env.CLAUDE_CODE_MESSAGING_SOCKET && !!env.CLAUDE_CODE_MESSAGING_TOKEN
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
  const isTaken = await conversation.waitFor(
    (report) => report.type === 'prompted' && !!report.prompt?.includes(text.trim()),
  )
  if (!isTaken) throw new Refusal('agent_refused')
}
