// A request that comes through a hook, which is how a conversation outside the shared server asks.
import { isDeepStrictEqual } from 'node:util'
import * as v from 'valibot'
import { type Body, type Decision, JsonObject } from '#protocol'
import type { Origin } from '../../link/agent.ts'
import type { Occasion } from '../agent.ts'
import { commandBody, otherToolBody, withExactNumbers } from '../bodies.ts'
import { parseInput } from '../parse.ts'
import { denial, permissionOutput } from '../verdict.ts'
import { type CallInTranscript, findCall, leavesSandbox, type ModelCall } from './call.ts'
import type { HookInput } from './origin.ts'
import { patchBody } from './patch.ts'

const PermissionRequest = v.object({ tool_name: v.string(), tool_input: v.nullish(JsonObject, {}) })
type PermissionRequest = v.InferOutput<typeof PermissionRequest>

const Command = v.object({ command: v.string(), description: v.nullish(v.string()) })

/**
 * Resolves to undefined if Codex's automatic reviewer will decide. Codex still calls the hook first, and waits for it.
 */
export async function readPermissionRequest(
  json: unknown,
  hook: HookInput,
  origin: Origin,
): Promise<(Occasion & { type: 'request' }) | undefined> {
  const asked = parseInput(PermissionRequest, json)
  const found = await findCall(hook.transcript_path, asked.tool_input, (made) => isCallFor(asked, made))
  const { settings, calls, said, look } = found
  if ((settings.approvals_reviewer ?? 'user') !== 'user') return undefined
  return {
    origin,
    subagent: hook.agent_id && (hook.agent_type || hook.agent_id),
    type: 'request',
    body: {
      ...withExactNumbers(await bodyFor(asked, found, hook.cwd, origin.root)),
      why: { said },
      entry: calls.length === 1 ? calls[0]?.call_id : undefined,
      // Codex ignores an answer that edits the call, adds a rule or stops the turn, and asks in the terminal instead.
      takes: ['reason'],
    },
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
  found: CallInTranscript,
  cwd: string,
  root: string,
): Promise<Body> {
  if (!v.is(Command, input) || (tool !== 'Bash' && tool !== 'apply_patch')) return otherToolBody(tool, input, cwd, root)
  const { command, description, ...rest } = input
  if (tool === 'Bash') {
    const made = sharedArguments(found.calls, ['shell', 'additional_permissions'])
    const body = await commandBody(command, description ?? undefined, cwd, { ...made, ...rest })
    const flags = [...(body.flags ?? []), ...(leavesSandbox(found) ? ['unsandboxed'] : [])]
    return { ...body, flags, incomplete: made ? undefined : 'arguments' }
  }

  // A patch can also come inside a command, as in `cd sub && apply_patch`, and then `cwd` is not where it applies.
  const made = sharedArguments(found.calls, ['cmd', 'workdir'])
  const body = await patchBody(command, made && !('cmd' in made) ? cwd : undefined, root)
  const extra = { ...made, ...(description ? { description } : {}), ...rest }
  return { ...body, extra, incomplete: made ? body.incomplete : 'arguments' }
}

/**
 * The request leaves these arguments out, though they change what the call does. Undefined when no call fits it, or
 * when those that do differ in them.
 */
function sharedArguments(calls: ModelCall[], names: string[]): Record<string, unknown> | undefined {
  const [first, ...others] = calls.map((call) =>
    Object.fromEntries(Object.entries(call.arguments).filter(([name]) => names.includes(name))),
  )
  return others.every((other) => isDeepStrictEqual(other, first)) ? first : undefined
}

function verdict(decision: Decision): object {
  if (decision.kind === 'deny') return denial(decision.reason)
  // Codex cannot take an edited command, and allowing the call would run the original one.
  if (decision.kind === 'allow' && decision.command === undefined) return { behavior: 'allow' }
  throw new Error('Codex takes nothing but a plain allow or a denial')
}
