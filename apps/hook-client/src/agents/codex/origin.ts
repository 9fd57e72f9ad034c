import * as v from 'valibot'
import type { Origin } from '../../link/agent.ts'
import type { Environment } from '../../link/environment.ts'
import { commandLineOf, directoryOf, processesNamed, terminalOf } from '../../system/processes.ts'
import { firstRows } from '../transcript.ts'

const text = v.optional(v.string())

/** What every hook event of Codex has. */
export const HookInput = v.object({
  hook_event_name: v.string(),
  session_id: v.string(),
  /** In a request for a command, it is the command's directory, which the model chooses. */
  cwd: v.string(),
  transcript_path: v.nullish(v.string()),
  agent_id: text,
  agent_type: text,
})
export type HookInput = v.InferOutput<typeof HookInput>

const SessionMeta = v.object({ type: v.literal('session_meta'), payload: v.object({ cwd: v.string() }) })

export const AGENT: Pick<Origin, 'adapter' | 'agent'> = { adapter: 'codex', agent: 'Codex CLI' }

const SERVER = 'app-server'
const UNATTENDED = ['exec', 'e', 'review']

const subcommandIn = (words: string[] = []): string | undefined =>
  words.find((word) => word === SERVER || UNATTENDED.includes(word))

export function originOf(input: HookInput, env: Environment, pid: number): Origin {
  const root = (input.hook_event_name === 'PermissionRequest' && directoryIn(input.transcript_path)) || input.cwd
  const words = commandLineOf(pid)
  const subcommand = subcommandIn(words)
  const terminals = subcommand === SERVER ? terminalsFor(root) : undefined
  return {
    ...AGENT,
    conversation: input.session_id,
    root,
    pid,
    terminals,
    // With no terminal, the server's client may be an editor or a script.
    attended: terminals ? terminals.length > 0 || undefined : words !== undefined && subcommand === undefined,
    // A subagent has a transcript of its own.
    transcript: input.agent_id ? undefined : (input.transcript_path ?? undefined),
    env,
  }
}

function directoryIn(transcript: string | null | undefined): string | undefined {
  return firstRows(SessionMeta, transcript)[0]?.payload.cwd
}

/**
 * Codex's shared server does not say which terminal shows which conversation. This picks the terminals that are open in
 * the project, or all of them if none is. A wrong guess only delays a ring, or gives a prompt back to the terminal.
 */
export function terminalsFor(root: string): number[] {
  const all = processesNamed('codex').filter((pid) => terminalOf(pid) && !subcommandIn(commandLineOf(pid)))
  const here = all.filter((pid) => directoryOf(pid) === root)
  return here.length > 0 ? here : all
}
