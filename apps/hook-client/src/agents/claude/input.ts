import * as v from 'valibot'
import type { Origin } from '../../link/agent.ts'
import { sessionOf } from './sessions.ts'

const text = v.optional(v.string())

/** What every hook event of Claude Code has. */
export const HookInput = v.object({
  hook_event_name: v.string(),
  session_id: v.string(),
  cwd: v.string(),
  transcript_path: text,
  permission_mode: text,
  agent_id: text,
  agent_type: text,
})
export type HookInput = v.InferOutput<typeof HookInput>

export function originOf(input: HookInput, env: NodeJS.ProcessEnv, parent: number): Origin {
  const pid = Number(env.CLAUDE_PID) || parent
  return {
    adapter: 'claude',
    agent: 'Claude Code',
    conversation: input.session_id,
    root: env.CLAUDE_PROJECT_DIR || input.cwd,
    pid,
    attended: isAttended(pid, env),
    modes: input.permission_mode ? [input.permission_mode] : [],
    transcript: input.transcript_path,
    env,
  }
}

function isAttended(pid: number, env: NodeJS.ProcessEnv): boolean | undefined {
  const said = env.CLAUDE_CODE_SESSION_ATTENDED
  if (said === '1') return true
  // A background session reports itself as unattended, but unlike `claude -p` it waits at a prompt until someone
  // answers.
  return said === '0' ? sessionOf(pid, env).kind === 'bg' : undefined
}
