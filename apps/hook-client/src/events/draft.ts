import { statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { type Body, type Draft, randomId, type Urgency } from '#protocol'
import { readText } from '../home/files.ts'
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

/** Read from the files, because starting git would take longer than sending the event. */
function gitBranch(directory: string): string | undefined {
  try {
    const dotGit = join(directory, '.git')
    const found = statSync(dotGit, { throwIfNoEntry: false })
    if (!found) return dirname(directory) === directory ? undefined : gitBranch(dirname(directory))
    // In a linked worktree, .git is a file that names the real directory.
    const gitDir = found.isFile() ? resolve(directory, readText(dotGit)?.replace('gitdir:', '').trim() ?? '') : dotGit
    const head = readText(join(gitDir, 'HEAD'))?.trim()
    return head?.startsWith('ref:') ? head.replace(/^ref: (refs\/heads\/)?/, '') : head?.slice(0, 7)
  } catch {
    return undefined
  }
}

function tmuxWindow(): string | undefined {
  const { TMUX, TMUX_PANE } = process.env
  if (!TMUX || !TMUX_PANE) return undefined
  const { spawnSync } = process.getBuiltinModule('node:child_process')
  const args = ['-u', 'display-message', '-p', '-t', TMUX_PANE, '#{session_name}:#{window_index} #{window_name}']
  return spawnSync('tmux', args, { encoding: 'utf8', timeout: 500 }).stdout?.trim() || undefined
}
