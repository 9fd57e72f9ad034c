import * as v from 'valibot'
import { type Body, type Decision, JsonObject } from '#protocol'
import type { Environment } from '../../link/environment.ts'
import type { Occasion } from '../agent.ts'
import { commandBody, otherToolBody } from '../bodies.ts'
import { parseInput } from '../parse.ts'
import { denial, permissionOutput } from '../verdict.ts'
import { type HookInput, originOf } from './origin.ts'
import { patchBody } from './patch.ts'
import { findCall, type ModelCall } from './transcript.ts'

const PermissionRequest = v.object({ tool_name: v.string(), tool_input: v.nullish(JsonObject, {}) })
type PermissionRequest = v.InferOutput<typeof PermissionRequest>

const Command = v.object({ command: v.string(), description: v.nullish(v.string()) })

export async function readPermissionRequest(
  json: unknown,
  hook: HookInput,
  env: Environment,
  pid: number,
): Promise<Occasion> {
  const asked = parseInput(PermissionRequest, json)
  const { root = hook.cwd, call, look } = findCall(hook, asked.tool_input, (made) => isCallFor(asked, made))
  return {
    origin: originOf(hook, env, pid, root),
    subagent: hook.agent_id && (hook.agent_type || hook.agent_id),
    type: 'request',
    // Codex ignores an answer that edits the call, adds a rule or stops the turn, and asks in the terminal instead.
    body: { ...(await bodyFor(asked, call, hook.cwd, root)), takes: ['reason'] },
    hidesPrompt: true,
    look: (prompt) => (prompt === 'hidden' ? 'unknown' : look()),
    output: (decision) => permissionOutput(verdict(decision)),
  }
}

function isCallFor({ tool_name: tool, tool_input: { command } }: PermissionRequest, call: ModelCall): boolean {
  const { cmd } = call.arguments
  if (tool === 'Bash') return cmd === command
  if (tool !== 'apply_patch') return tool === [call.namespace, call.name].filter(Boolean).join('__')
  const patch = String(command).trim()
  return call.name === tool ? call.input?.trim() === patch : typeof cmd === 'string' && cmd.includes(patch)
}

async function bodyFor(
  { tool_name: tool, tool_input: input }: PermissionRequest,
  call: ModelCall | undefined,
  cwd: string,
  root: string,
): Promise<Body> {
  if (!v.is(Command, input) || (tool !== 'Bash' && tool !== 'apply_patch')) return otherToolBody(tool, input, cwd, root)
  const { command, description, ...rest } = input
  // The request leaves these out, though they change what the call does.
  const made = (...names: string[]): Record<string, unknown> =>
    Object.fromEntries(Object.entries(call?.arguments ?? {}).filter(([name]) => names.includes(name)))
  if (tool === 'Bash')
    return commandBody(command, description ?? undefined, cwd, { ...made('shell', 'additional_permissions'), ...rest })

  // A patch can also come inside a command, as in `cd sub && apply_patch`, and then `cwd` is not where it applies.
  const body = await patchBody(command, call?.name === tool ? cwd : undefined, root)
  return { ...body, extra: { ...made('cmd', 'workdir'), ...(description ? { description } : {}), ...rest } }
}

function verdict(decision: Decision): object {
  if (decision.kind === 'deny') return denial(decision.reason)
  // To allow the call as it was asked would run what the user has just changed.
  if (decision.kind === 'allow' && decision.command === undefined) return { behavior: 'allow' }
  throw new Error('Codex takes nothing but a plain allow or a denial')
}
