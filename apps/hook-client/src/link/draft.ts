import { basename } from 'node:path'
import { type Body, type Context, type EventDraft, randomId, type Urgency } from '#protocol'
import { gitBranch } from '../system/repository.ts'
import type { Environment } from './environment.ts'

/** Where an event comes from. */
export interface Source {
  conversation: string
  /** The project's directory, if the event is about one. */
  root?: string | undefined
  context: Context
}

/** A new notice. */
export function draftNotice({ conversation, root, context }: Source, urgency: Urgency, body: Body): EventDraft {
  return { id: randomId(), request: false, urgency, conversation, at: Date.now(), context, root, body }
}

export function projectContext(root: string | undefined): Context {
  return root ? { project: basename(root) || root, branch: gitBranch(root) } : {}
}

/** The name of the tmux window that a caller is in. */
export async function tmuxWindow({ TMUX, TMUX_PANE }: Environment): Promise<string | undefined> {
  if (!TMUX || !TMUX_PANE) return undefined
  const { execFile } = process.getBuiltinModule('node:child_process')
  const args = ['-u', 'display-message', '-p', '-t', TMUX_PANE, '#{session_name}:#{window_index} #{window_name}']
  const env = { PATH: process.env.PATH, TMUX }
  return new Promise((resolve) => {
    execFile('tmux', args, { env, timeout: 500 }, (_, name) => resolve(name.trim() || undefined))
  })
}
