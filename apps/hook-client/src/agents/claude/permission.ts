import { existsSync } from 'node:fs'
import * as v from 'valibot'
import { cut, type Decision, JsonObject, limits } from '#protocol'
import type { Action, Origin } from '../../link/agent.ts'
import type { Conversation } from '../../link/conversation.ts'
import { readUntrusted } from '../../system/regular-file.ts'
import type { Deferred, Occasion } from '../agent.ts'
import { parseInput } from '../parse.ts'
import { denial, permissionOutput } from '../verdict.ts'
import type { HookInput } from './input.ts'
import { type Offer, offersOf } from './rules.ts'
import { toolBody } from './tools.ts'
import { subagentTask } from './transcript.ts'
import { callWatcher, dialogWatcher, showsDialog } from './watchers.ts'

const PermissionRequest = v.object({
  tool_name: v.string(),
  tool_input: JsonObject,
  permission_suggestions: v.fallback(v.array(v.unknown()), []),
})
type PermissionRequest = v.InferOutput<typeof PermissionRequest>

const PermissionDenied = v.object({ ...PermissionRequest.entries, tool_use_id: v.string(), reason: v.string() })

/** Matches the mod's own dialog for a hidden prompt, which must not get a card. */
const OwnDialog = v.object({
  tool_name: v.literal('AskUserQuestion'),
  tool_input: v.object({ metadata: v.object({ source: v.literal('nodbell') }) }),
})

const REASON_BYTES = 2000

/**
 * The modes that a plan's approval can switch to. Claude Code lets a hook turn on auto mode even where a policy forbids
 * it, so that mode is offered only to a session that has already used it.
 */
function planModes({ origin, controls }: Conversation): object[] {
  const hasAuto = [origin.modes, controls.modes].some((modes) => modes?.includes('auto'))
  return [...(hasAuto ? ['auto'] : []), 'acceptEdits'].map((mode) => ({
    type: 'setMode',
    mode,
    destination: 'session',
  }))
}

export async function readPermissionRequest(
  json: unknown,
  hook: HookInput,
  origin: Origin,
): Promise<Occasion | Deferred | undefined> {
  if (v.is(OwnDialog, json)) return undefined
  const asked = parseInput(PermissionRequest, json)
  const call = callWatcher(hook, asked.tool_name, asked.tool_input)
  const dialog = dialogWatcher(origin, 'to come')
  const { entry, said } = await call.found()
  const subagent = hook.agent_id && (hook.agent_type || hook.agent_id)
  const why = { said, task: taskOf(hook) }
  // A subagent nearly always runs in the background, and then its dialog shows only once the hook has exited.
  const hidesPrompt = hook.agent_id !== undefined

  async function requestFor({
    tool_name: tool,
    tool_input: input,
    permission_suggestions,
  }: PermissionRequest): Promise<Occasion & { type: 'request' }> {
    const isPlan = tool === 'ExitPlanMode'
    const offers = offersOf(permission_suggestions, origin.env)
    const body = await toolBody(tool, input, hook.cwd, origin.root)
    const planNow = (): unknown => (isPlan && planIn(input.planFilePath)) || input.plan
    return {
      origin,
      type: 'request',
      subagent,
      body: {
        ...body,
        why,
        entry,
        rules: offers.map(({ rule }) => rule),
        takes: body.subject.kind === 'command' ? ['edit', 'reason', 'stop'] : ['reason', 'stop'],
      },
      hidesPrompt,
      action: actionOf(hook, tool, input),
      look(prompt) {
        const seen = call.look(() => prompt === 'showing' && showsDialog(origin))
        if (seen === 'ended' || seen === 'answered') return seen
        if (prompt === 'showing' && dialog() === 'ended') return 'ended'
        // The agent will follow the plan file, which may have changed since it gave the hook the plan's text.
        return planNow() === input.plan ? seen : 'changed'
      },
      again: () => requestFor({ ...asked, tool_input: { ...input, plan: planNow() } }),
      output: (decision) => permissionOutput(verdict(decision, tool, input, offers)),
    }
  }
  if (asked.tool_name !== 'ExitPlanMode' || asked.permission_suggestions.length > 0) return requestFor(asked)
  return {
    type: 'deferred',
    origin,
    resolve(conversation) {
      asked.permission_suggestions = planModes(conversation)
      return requestFor(asked)
    },
  }
}

/** Auto mode has blocked a call, and the agent goes on without it. */
export async function readPermissionDenied(json: unknown, hook: HookInput, origin: Origin): Promise<Occasion> {
  const { tool_name: tool, tool_input: input, tool_use_id: entry, reason } = parseInput(PermissionDenied, json)
  const body = await toolBody(tool, input, hook.cwd, origin.root)
  return {
    origin,
    type: 'blocked',
    body: {
      ...body,
      entry,
      blocked: { reason: cut(reason, REASON_BYTES) },
      why: { task: taskOf(hook) },
    },
    action: actionOf(hook, tool, input),
  }
}

const planIn = (path: unknown): string | false =>
  typeof path === 'string' && existsSync(path) && readUntrusted(path, limits.hookInputBytes)

const taskOf = (hook: HookInput): string | undefined =>
  hook.agent_id && (subagentTask(hook) ?? (hook.agent_type || hook.agent_id))

/** Undefined for a subagent's call, since no message can ask a subagent to try again. */
function actionOf(hook: HookInput, tool: string, input: Record<string, unknown>): Action | undefined {
  // A command's description has no effect, and the model seldom words it the same way twice.
  const { description, ...effective } = input
  return hook.agent_id ? undefined : { tool, input: tool === 'Bash' ? effective : input, directory: hook.cwd }
}

function verdict(decision: Decision, tool: string, input: Record<string, unknown>, offers: Offer[]): object {
  switch (decision.kind) {
    case 'allow': {
      const adopted = offers.filter((_, index) => decision.rules?.includes(index)).map(({ suggestion }) => suggestion)
      // Claude Code approves a plan only if its input is sent back. For any other tool, sending it back could leave the
      // dialog open.
      const updatedInput =
        decision.command === undefined
          ? tool === 'ExitPlanMode'
            ? input
            : undefined
          : { ...input, command: decision.command }
      return { behavior: 'allow', updatedInput, updatedPermissions: adopted.length > 0 ? adopted : undefined }
    }
    case 'choose': {
      const questions = input.questions as { question: string }[]
      const answers = Object.fromEntries(
        questions.map(({ question }, index) => [question, decision.answers[index]?.join(', ')]),
      )
      return { behavior: 'allow', updatedInput: { ...input, answers } }
    }
    case 'deny':
      return { ...denial(decision.reason), interrupt: decision.stop || undefined }
    default:
      throw new Error(`A permission request takes no decision of the kind ${decision.kind}`)
  }
}
