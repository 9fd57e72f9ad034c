// Each kind of request that the server makes: its card, and what a decision on that card means to the server.
import { join } from 'node:path'
import * as v from 'valibot'
import { type Body, type Decision, JsonObject } from '#protocol'
import type { Origin } from '../../../link/agent.ts'
import { commandBody, otherToolBody, withExactNumbers } from '../../bodies.ts'
import { readForm } from '../../form.ts'
import { findCall, leavesSandbox } from '../call.ts'
import { type Change, changesBody } from '../patch.ts'
import type { Incoming } from './client.ts'
import { unwrapCommand } from './command.ts'
import type { FileChange } from './schemas.ts'
import type { Thread } from './session.ts'
import { codexHome } from './socket.ts'

/** Without `result`, only the terminal can answer. */
export interface Card {
  body: Body
  result?(decision: Decision): object
}

type Params = Incoming['params']
type Reader = (params: Params, thread: Thread, origin: Origin) => Promise<Card>

const text = v.nullish(v.string())

const CommandRequest = v.looseObject({
  itemId: v.string(),
  command: text,
  cwd: text,
  reason: text,
  networkApprovalContext: v.nullish(v.looseObject({ host: v.string() })),
  availableDecisions: v.nullish(v.array(v.unknown()), []),
})
const PrefixRule = v.strictObject({
  acceptWithExecpolicyAmendment: v.strictObject({ execpolicy_amendment: v.array(v.string()) }),
})
const Elicitation = v.object({ serverName: v.string(), mode: v.string(), message: text, title: text })
const ToolApproval = v.object({
  codex_approval_kind: v.literal('mcp_tool_call'),
  tool_name: v.string(),
  tool_params: v.optional(JsonObject),
  persist: v.optional(v.union([v.string(), v.array(v.string())]), []),
})
const Questions = v.object({
  questions: v.array(
    v.object({
      id: v.string(),
      header: v.string(),
      question: v.string(),
      isOther: v.boolean(),
      isSecret: v.boolean(),
      options: v.nullish(v.array(v.object({ label: v.string(), description: v.string() })), []),
    }),
  ),
  autoResolutionMs: v.nullish(v.number()),
})

/** These parameters identify a request or list its possible answers. They do not affect what would be done. */
const BOOKKEEPING = /^(threadId|turnId|itemId|approvalId|startedAtMs|commandActions|availableDecisions|proposed\w+)$/
const USUAL: Params = { kind: 'command', environmentId: 'local' }

/** Returns the parameters that the card does not otherwise show, including any that a later Codex adds. */
function restOf(params: Params, ...shown: string[]): Params {
  const isRest = ([name, value]: [string, unknown]): boolean =>
    value !== null && value !== undefined && value !== USUAL[name] && !BOOKKEEPING.test(name) && !shown.includes(name)
  return Object.fromEntries(Object.entries(params).filter(isRest))
}

/** `withRule` is the answer that also adopts the card's one rule. */
function approval(decision: Decision, withRule: unknown): object {
  if (decision.kind === 'allow') return { decision: decision.rules?.length ? withRule : 'accept' }
  return { decision: decision.kind === 'deny' && decision.stop ? 'cancel' : 'decline' }
}

/** "Deny and stop" is not offered for a subagent, because it would stop only that subagent. */
const takesOf = ({ subagent }: Thread): Body['takes'] => (subagent ? ['reason'] : ['reason', 'stop'])

async function readCommand(params: Params, thread: Thread, origin: Origin): Promise<Card> {
  const asked = v.parse(CommandRequest, params)
  const rule = asked.availableDecisions.find((decision) => v.is(PrefixRule, decision))
  const prefix = rule?.acceptWithExecpolicyAmendment.execpolicy_amendment.join(' ')
  const savedIn = join(codexHome(origin), 'rules', 'default.rules')
  return {
    body: {
      ...(await commandOf(asked, thread)),
      rules: rule && [{ effect: 'allow', text: `Bash(${prefix}:*)`, savedIn }],
      takes: takesOf(thread),
    },
    result: (decision) => approval(decision, rule),
  }
}

async function commandOf(asked: v.InferOutput<typeof CommandRequest>, { transcript }: Thread): Promise<Body> {
  const { itemId, command: line, cwd, reason, networkApprovalContext: network } = asked
  if (!line || !cwd) {
    const subject = { kind: 'tool', tool: network ? 'network_access' : 'exec_command', target: network?.host } as const
    return { subject: { ...subject, arguments: restOf(asked) }, incomplete: network ? undefined : 'arguments' }
  }
  const { command, shell } = unwrapCommand(line)
  const found = await findCall(transcript, line, ({ call_id }) => call_id === itemId)
  const isUsualShell = found.calls.length > 0 && found.calls.every((call) => !('shell' in call.arguments))
  const extra = restOf({ shell: isUsualShell ? undefined : shell, ...asked }, 'command', 'cwd', 'reason')
  const body = await commandBody(command, reason ?? undefined, cwd, extra)
  return { ...body, flags: [...(body.flags ?? []), ...(leavesSandbox(found) ? ['unsandboxed'] : [])] }
}

/** The request itself has no diff. That is in the item that it names. */
async function readPatch(params: Params, thread: Thread, { root }: Origin): Promise<Card> {
  const changes = thread.running.get(String(params.itemId))?.changes
  const result = (decision: Decision): object => approval(decision, 'acceptForSession')
  const common = { extra: restOf(params), takes: takesOf(thread) }
  if (!changes?.length) {
    const subject = { kind: 'tool', tool: 'apply_patch', arguments: {} } as const
    return { body: { subject, ...common, incomplete: 'arguments' }, result }
  }
  const paths = changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]))
  const rules = [{ effect: 'allow', text: paths.map((path) => `Edit(${path})`).join('\n') } as const]
  return { body: { ...(await changesBody(changes.map(changeOf), root)), ...common, rules }, result }
}

/** The `diff` of an added file is its content, and that of a moved one ends on a sentence about the move. */
function changeOf({ path, kind: { type, move_path }, diff }: FileChange): Change {
  const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : [])
  if (type === 'delete') return { action: 'Delete', path, lines: [] }
  if (type === 'add') return { action: 'Add', path, lines: linesOf(diff).map((line) => `+${line}`) }
  const sentence = `\n\nMoved to: ${move_path}`
  const hunks = diff.endsWith(sentence) ? diff.slice(0, -sentence.length) : diff
  return { action: 'Update', path, movedTo: move_path ?? undefined, lines: linesOf(hunks) }
}

async function readPermissions(params: Params): Promise<Card> {
  const permissions = restOf(v.parse(JsonObject, params.permissions))
  const subject = { kind: 'tool', tool: 'request_permissions', arguments: restOf({ ...params, permissions }) } as const
  return {
    body: { subject, flags: ['unsandboxed'], takes: ['reason'] },
    result: ({ kind }) => ({ permissions: kind === 'allow' ? permissions : {}, scope: 'turn' }),
  }
}

/** Codex also uses a form with no fields to ask whether an MCP tool may run. */
async function readElicitation(params: Params, thread: Thread, { root }: Origin): Promise<Card> {
  const { serverName: server, mode, message, title } = v.parse(Elicitation, params)
  const declined = { action: 'decline', content: null, _meta: null }
  const words = message ?? title ?? ''
  if (mode !== 'form') return { body: { subject: { kind: 'attention', message: `${server}: ${words}` } } }
  const form = readForm(server, words, params.requestedSchema)
  const meta = v.safeParse(ToolApproval, params._meta)
  const { subject } = form.body
  if (!meta.success || form.body.incomplete || (subject.kind === 'form' && subject.fields.length > 0)) {
    const filled = (decision: Decision & { kind: 'fill' }): object => ({
      action: 'accept',
      content: form.content(decision.values),
      _meta: null,
    })
    return { body: form.body, result: (decision) => (decision.kind === 'fill' ? filled(decision) : declined) }
  }

  const { tool_name, tool_params, persist } = meta.output
  const tool = `mcp__${server}__${tool_name}`
  const calls = [...thread.running.values()].filter((item) => item.server === server && item.tool === tool_name)
  return {
    body: {
      ...(await otherToolBody(tool, tool_params ?? {}, root, root)),
      // An MCP server could make its own form look like this approval, so it counts as one only if a matching call is
      // running.
      incomplete: calls.length > 0 ? undefined : 'arguments',
      entry: calls.length === 1 ? calls[0]?.id : undefined,
      rules: [persist].flat().includes('session') ? [{ effect: 'allow', text: tool }] : undefined,
      takes: ['reason'],
    },
    result: (decision) =>
      decision.kind === 'allow'
        ? { action: 'accept', content: {}, _meta: decision.rules?.length ? { persist: 'session' } : null }
        : declined,
  }
}

async function readQuestions(params: Params): Promise<Card> {
  const { questions: asked, autoResolutionMs } = v.parse(Questions, params)
  const questions = asked.map(({ question, header, options, isOther }) => ({
    question,
    header,
    options,
    multiple: false,
    freeText: isOther || options.length === 0,
  }))
  const body: Body = {
    subject: { kind: 'questions', questions },
    deadline: autoResolutionMs ? { inMs: autoResolutionMs } : undefined,
    incomplete: new Set(asked.map(({ id }) => id)).size < asked.length ? 'same_questions' : undefined,
  }
  // A card would show a secret as it is typed, and keep it in the history.
  if (asked.some(({ isSecret }) => isSecret)) return { body }
  return {
    body: { ...body, takes: ['reason'] },
    result(decision) {
      const given = decision.kind === 'choose' ? asked.map(({ id }, at) => [id, { answers: decision.answers[at] }]) : []
      return { answers: Object.fromEntries(given) }
    },
  }
}

const readers: ReadonlyMap<string, Reader> = new Map<string, Reader>([
  ['item/commandExecution/requestApproval', readCommand],
  ['item/fileChange/requestApproval', readPatch],
  ['item/permissions/requestApproval', readPermissions],
  ['mcpServer/elicitation/request', readElicitation],
  ['item/tool/requestUserInput', readQuestions],
])

/** Undefined for a request that is not known here, or not in this shape. Such a one is left to the other clients. */
export async function cardFor({ method, params }: Incoming, thread: Thread, origin: Origin): Promise<Card | undefined> {
  const card = await readers
    .get(method)?.(params, thread, origin)
    .catch((error) => (v.isValiError(error) ? undefined : Promise.reject(error)))
  const entry = typeof params.itemId === 'string' ? params.itemId : undefined
  return card && { ...card, body: { entry, ...withExactNumbers(card.body) } }
}
