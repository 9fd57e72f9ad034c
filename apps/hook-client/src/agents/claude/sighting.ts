// Claude Code tells a waiting hook nothing when the user says yes in the terminal, so the hook has to look.
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Sighting } from '../agent.ts'
import { reachFor } from '../transcript.ts'
import type { HookInput } from './input.ts'
import { sessionOf } from './sessions.ts'
import { follow } from './transcript.ts'

/** Tools whose calls ask one after the other. Others may ask side by side. */
const SERIAL = ['Bash', 'Edit', 'Write', 'NotebookEdit', 'AskUserQuestion', 'ExitPlanMode']

/**
 * Follows whether the terminal shows any dialog. It cannot tell one dialog from the next, so it never says `open`.
 * The dialog has ended once none shows, provided that it was `shown` already or one has been seen since.
 */
export function dialogWatcher(pid: number, env: NodeJS.ProcessEnv, start: 'shown' | 'to come'): () => Sighting {
  let wasShown = start === 'shown'
  return () => {
    const { status } = sessionOf(pid, env)
    wasShown ||= status === 'waiting'
    return wasShown && (status === 'busy' || status === 'idle') ? 'ended' : 'unknown'
  }
}

/** Follows one tool call in the transcript. The hook is not told the call's id, so it finds the call by its name and input. */
export function callWatcher(hook: HookInput, tool: string, input: Record<string, unknown>): () => Sighting {
  const rows = follow(transcriptOf(hook), reachFor(input))
  const pending = new Map<string, unknown>()
  let candidates: string[] = []

  return () => {
    for (const row of rows()) {
      if (row.type === 'call-started') pending.delete(row.toolUseId ?? '')
      for (const block of row.message?.content ?? []) {
        if (block.type === 'tool_use' && block.name === tool && block.id) pending.set(block.id, block.input)
        if (block.type === 'tool_result') pending.delete(block.tool_use_id ?? '')
      }
    }
    if (candidates.length === 0) candidates = candidatesAmong(pending, tool, input)
    const open = candidates.filter((id) => pending.has(id)).length
    if (candidates.length === 0 || (open > 0 && open < candidates.length)) return 'unknown'
    return open > 0 ? 'open' : 'ended'
  }
}

function candidatesAmong(pending: Map<string, unknown>, tool: string, input: Record<string, unknown>): string[] {
  // The CLI fills in defaults, and all of a plan, so the transcript may have fewer fields than the hook.
  const isPartOfInput = (written: unknown): boolean =>
    Object.entries(written ?? {}).every(([key, value]) => isDeepStrictEqual(input[key], value))
  const matching = [...pending].filter(([, written]) => isPartOfInput(written)).map(([id]) => id)
  return SERIAL.includes(tool) ? matching.slice(0, 1) : matching
}

function transcriptOf({ transcript_path, agent_id }: HookInput): string | undefined {
  return transcript_path && agent_id
    ? join(transcript_path.replace(/\.jsonl$/, ''), 'subagents', `agent-${agent_id}.jsonl`)
    : transcript_path
}
