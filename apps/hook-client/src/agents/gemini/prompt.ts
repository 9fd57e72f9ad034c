// Gemini CLI tells a hook that it is about to show a prompt. The hook cannot answer it, and is not told when the user
// has.
import { resolve } from 'node:path'
import * as v from 'valibot'
import { type Body, JsonObject } from '#protocol'
import type { Origin } from '../../link/agent.ts'
import { childrenOf, commandLineOf } from '../../system/processes.ts'
import type { Occasion } from '../agent.ts'
import { commandBody, fileFlags, otherToolBody, unifiedDiff, withExactNumbers } from '../bodies.ts'
import { questionsToRead } from '../questions.ts'
import { currentCalls, type ToolCall } from './transcript.ts'

const Exec = v.object({ type: v.literal('exec'), command: v.string() })
const Edit = v.object({
  type: v.literal('edit'),
  filePath: v.string(),
  originalContent: v.nullish(v.string()),
  newContent: v.string(),
})
const Mcp = v.object({ type: v.literal('mcp'), serverName: v.string(), toolName: v.string() })
const Info = v.object({ type: v.literal('info'), title: v.string(), prompt: v.string() })

export const Notification = v.object({
  notification_type: v.string(),
  message: v.optional(v.string(), ''),
  details: v.optional(JsonObject, {}),
})
type Notification = v.InferOutput<typeof Notification>

export async function readPrompt(asked: Notification, transcript: string, origin: Origin): Promise<Occasion> {
  const { calls, said, haveEnded } = currentCalls(transcript, asked.details)
  const hasStarted = v.is(Exec, asked.details) ? commandWatcher(origin.pid, asked.details.command) : () => false
  return {
    // It asks only where somebody can answer.
    origin: { ...origin, attended: true },
    type: 'prompt',
    isNew: true,
    body: { ...withExactNumbers(await bodyFor(asked, calls, origin.root)), why: { said } },
    look: () => (haveEnded() || hasStarted() ? 'ended' : 'unknown'),
  }
}

/** Detects an allowed command by its shell process, because the transcript may show it only minutes later. */
function commandWatcher(pid: number, command: string): () => boolean {
  const before = childrenOf(pid)
  return () =>
    childrenOf(pid).some((child) => !before.includes(child) && commandLineOf(child)?.join(' ').includes(command.trim()))
}

async function bodyFor({ message, details }: Notification, calls: ToolCall[], root: string): Promise<Body> {
  /** The notification leaves out the call's arguments. They are taken from the transcript if just one call fits. */
  function callThat(fits: (call: ToolCall) => boolean): ToolCall | undefined {
    const [call, another] = calls.filter(fits)
    return another ? undefined : call
  }
  const from = (call: ToolCall | undefined): Partial<Body> => (call ? { entry: call.id } : { incomplete: 'arguments' })
  const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)
  const title = textOf(details.title) ?? message

  if (details.type === 'ask_user') return questionsToRead(callThat(({ name }) => name === 'ask_user')?.args, title)
  if (v.is(Exec, details)) {
    const call = callThat(({ args }) => args.command === details.command)
    const directory = resolve(root, textOf(call?.args.dir_path) ?? '')
    return { ...(await commandBody(details.command, textOf(call?.args.description), directory)), ...from(call) }
  }
  if (v.is(Edit, details)) {
    const path = resolve(root, details.filePath)
    const diff = await unifiedDiff(details.originalContent ?? '', details.newContent)
    const action = details.originalContent ? 'edit' : 'create'
    return { subject: { kind: 'file', action, path, diff }, flags: await fileFlags(path, root) }
  }
  if (v.is(Mcp, details)) {
    const { serverName, toolName } = details
    const call = callThat(({ name }) => name === `mcp_${serverName}_${toolName}`)
    return { ...(await otherToolBody(`mcp__${serverName}__${toolName}`, call?.args ?? {}, root, root)), ...from(call) }
  }
  return { subject: { kind: 'attention', message: v.is(Info, details) ? `${title}: ${details.prompt}` : title } }
}
