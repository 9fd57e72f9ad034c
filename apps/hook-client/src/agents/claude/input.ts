import { homedir } from 'node:os'
import { join } from 'node:path'
import * as v from 'valibot'
import type { Origin } from '../agent.ts'

const text = v.optional(v.string())

/** What every hook event of Claude Code has. */
export const HookInput = v.object({
  hook_event_name: v.string(),
  session_id: v.string(),
  cwd: v.string(),
  transcript_path: text,
  agent_id: text,
  agent_type: text,
})
export type HookInput = v.InferOutput<typeof HookInput>

export const claudeHome = (env: NodeJS.ProcessEnv): string => env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude')

export function originOf(input: HookInput, env: NodeJS.ProcessEnv): Origin {
  const attended = env.CLAUDE_CODE_SESSION_ATTENDED
  return {
    agent: 'Claude Code',
    conversation: input.session_id,
    root: env.CLAUDE_PROJECT_DIR || input.cwd,
    subagent: input.agent_id && (input.agent_type || input.agent_id),
    pid: Number(env.CLAUDE_PID) || process.ppid,
    attended: attended === '1' ? true : attended === '0' ? false : undefined,
    // The hooks for all other notices are installed as ones that an interactive agent does not wait for.
    blocking: input.hook_event_name === 'SessionEnd',
  }
}
