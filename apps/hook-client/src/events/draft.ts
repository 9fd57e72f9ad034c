import { basename } from 'node:path'
import { type Body, type Draft, randomId, type Urgency } from '#protocol'
import { gitBranch } from '../system/repository.ts'
import type { Reach } from './reach.ts'

export interface Source {
  conversation: string
  /** The project's directory, if the event is about one. */
  root?: string
  agent?: string | undefined
  subagent?: string | undefined
  /** Given where the hook runs in a shared server, whose environment names the tmux window that started it. */
  terminals?: number[] | undefined
}

/** A new event, with what tells the user where it comes from. A request carries the machine's passkey policy. */
export function draftEvent(
  { machine }: Pick<Reach, 'machine'>,
  { conversation, root, agent, subagent, terminals }: Source,
  kind: 'request' | 'notice',
  urgency: Urgency,
  body: Body,
): Draft {
  const request = kind === 'request'
  return {
    id: randomId(),
    request,
    urgency,
    conversation,
    at: Date.now(),
    context: {
      project: root && (basename(root) || root),
      branch: root && gitBranch(root),
      tmux: terminals ? undefined : tmuxWindow(),
      host: machine?.host,
      agent,
      subagent,
    },
    root,
    body: request ? { ...body, passkey: machine?.pairing.passkey } : body,
  }
}

function tmuxWindow(): string | undefined {
  const { TMUX, TMUX_PANE } = process.env
  if (!TMUX || !TMUX_PANE) return undefined
  const { spawnSync } = process.getBuiltinModule('node:child_process')
  const args = ['-u', 'display-message', '-p', '-t', TMUX_PANE, '#{session_name}:#{window_index} #{window_name}']
  return spawnSync('tmux', args, { encoding: 'utf8', timeout: 500 }).stdout?.trim() || undefined
}
