// How recipes work with Claude Code: the hook events that trigger each, the input that it gets, and its output.
import * as v from 'valibot'
import { type Body, JsonObject } from '#protocol'
import type { Origin } from '../../link/agent.ts'
import type { Output } from '../agent.ts'
import { parseInput } from '../parse.ts'
import type { HookEntry } from '../setup.ts'
import { HookInput, originOf } from './input.ts'

const COMMANDS = 'Bash|Monitor'
const EDITS = 'Edit|Write|MultiEdit|NotebookEdit'

/** The first version that blocks a call when its hook is missing, crashes or times out. */
export const BLOCKS_ON_FAILURE_SINCE = '2.1.295'

/** The matchers keep Node from starting for any other tool. */
const triggers = {
  guard: [{ event: 'PreToolUse', matcher: COMMANDS }],
  protect: [{ event: 'PreToolUse', matcher: EDITS }],
  format: [{ event: 'PostToolUse', matcher: 'Edit|Write|MultiEdit' }],
  remind: [{ event: 'SessionStart', matcher: 'compact' }],
  audit: [
    { event: 'PostToolUse', matcher: COMMANDS },
    { event: 'PostToolUseFailure', matcher: COMMANDS },
    { event: 'ConfigChange' },
  ],
}

export function recipeEntries(
  name: keyof typeof triggers,
  args: string[],
  timeoutMs: number,
  blocks: boolean,
): HookEntry[] {
  const options = { timeout: timeoutMs / 1000, ...(blocks && { onFailure: 'block' }) }
  return triggers[name].map((trigger) => ({ ...trigger, args, options }))
}

/** Where a recipe was called. */
interface Scene {
  origin: Origin
  directory: string
  subagent: string | undefined
}

export function readScene(json: unknown): Scene {
  const input = parseInput(HookInput, json)
  return {
    origin: originOf(input, process.env, process.ppid),
    directory: input.cwd,
    subagent: input.agent_id && (input.agent_type || input.agent_id),
  }
}

const Command = v.object({ command: v.string() })
const SocketMonitor = v.object({
  tool_name: v.literal('Monitor'),
  tool_input: v.object({ command: v.optional(v.never()) }),
})

/** Undefined for a monitor that watches a socket, and so runs no command. */
export function readCommand(json: unknown): v.InferOutput<typeof Command> | undefined {
  return v.is(SocketMonitor, json) ? undefined : parseInput(v.object({ tool_input: Command }), json).tool_input
}

/** The card for the call. It shows every argument, because an allow from a recipe replaces the agent's own prompt. */
export async function readCard(json: unknown): Promise<Body> {
  const { origin, directory } = readScene(json)
  const { tool_name, tool_input } = parseInput(v.object({ tool_name: v.string(), tool_input: JsonObject }), json)
  return (await import('./tools.ts')).toolBody(tool_name, tool_input, directory, origin.root)
}

export function readEditedPath(json: unknown): string {
  const Edit = v.union([v.object({ file_path: v.string() }), v.object({ notebook_path: v.string() })])
  const edit = parseInput(v.object({ tool_input: Edit }), json).tool_input
  return 'file_path' in edit ? edit.file_path : edit.notebook_path
}

export type Activity =
  | { kind: 'command'; command: string; failed: boolean }
  | { kind: 'settings'; source: string; file?: string | undefined }

export function readActivity(json: unknown): Activity | undefined {
  const { hook_event_name } = parseInput(HookInput, json)
  if (hook_event_name === 'ConfigChange') {
    const { source, file_path } = parseInput(v.object({ source: v.string(), file_path: v.optional(v.string()) }), json)
    return { kind: 'settings', source, file: file_path }
  }
  const call = readCommand(json)
  return call && { kind: 'command', command: call.command, failed: hook_event_name === 'PostToolUseFailure' }
}

/** Lets the call run without a further prompt. The user's own deny rules still apply. */
export function allowed(reason: string): Output {
  const hookSpecificOutput = {
    hookEventName: 'PreToolUse',
    permissionDecision: 'allow',
    permissionDecisionReason: reason,
  }
  return { stdout: JSON.stringify({ hookSpecificOutput }) }
}

/** Stops the call in every permission mode, and gives the model the reason. */
export const blocked = (reason: string): Output => ({ stderr: `${reason}\n`, exitCode: 2 })
