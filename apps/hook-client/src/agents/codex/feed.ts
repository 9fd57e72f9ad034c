// Turns the rows of Codex's transcript into feed entries. The format is undocumented, so unknown rows are skipped.
import * as v from 'valibot'
import { type FeedEntry, JsonObject } from '#protocol'
import { type Fact, fileTranscript } from '../../link/feed/file-transcript.ts'
import type { Transcript } from '../../link/feed/transcript.ts'
import { flag, maybe, summaryOf, text, tokens } from '../rows.ts'

const Parts = v.array(v.object({ type: text, text }))
/** Text is either a string, or a list of parts that may include pictures. */
const Words = v.union([v.string(), Parts])

/** A step of a turn, once it has ended. */
const Item = v.object({
  type: v.string(),
  id: v.string(),
  content: maybe(Words),
  text,
  status: text,
  command: maybe(v.array(v.string())),
  aggregated_output: text,
  stdout: text,
  stderr: text,
  error: maybe(v.object({ message: text })),
  result: maybe(v.object({ content: maybe(Parts), isError: flag })),
})
type Item = v.InferOutput<typeof Item>

const Row = v.object({
  timestamp: text,
  type: v.string(),
  payload: v.object({
    type: text,
    item: maybe(Item),
    call_id: text,
    name: text,
    namespace: text,
    arguments: maybe(v.pipe(v.string(), v.parseJson(), JsonObject)),
    input: text,
    output: maybe(Words),
    error: maybe(v.object({ message: text })),
    model: text,
    approval_policy: text,
    approvals_reviewer: text,
    sandbox_policy: maybe(v.object({ type: text })),
    collaboration_mode: maybe(v.object({ mode: text })),
    info: maybe(v.object({ last_token_usage: v.object({ total_tokens: tokens }), model_context_window: tokens })),
  }),
})
type Payload = v.InferOutput<typeof Row>['payload']

type Common = Pick<FeedEntry, 'id' | 'at'>

export const codexTranscript = (path: string): Transcript => fileTranscript(path, readRow)

function readRow(json: unknown, id: string): Fact[] {
  const parsed = v.safeParse(Row, json)
  if (!parsed.success) return []
  const { timestamp = '', type, payload } = parsed.output
  const common = { id, at: Date.parse(timestamp) || undefined }
  if (type === 'turn_context') return [{ usage: { model: payload.model, mode: modeOf(payload) } }]
  switch (payload.type) {
    case 'item_completed':
      return payload.item ? readItem(payload.item, common) : []
    case 'function_call':
    case 'custom_tool_call':
      return readCall(payload, common)
    case 'function_call_output':
    case 'custom_tool_call_output':
      return readOutput(payload)
    case 'token_count': {
      const { last_token_usage, model_context_window: contextWindow } = payload.info ?? {}
      return [{ usage: { contextTokens: last_token_usage?.total_tokens, contextWindow } }]
    }
    case 'turn_aborted':
      return [{ entry: { kind: 'note', ...common, note: 'interrupted' } }]
    case 'task_complete':
      return payload.error ? [{ entry: { kind: 'note', ...common, note: 'error', text: payload.error.message } }] : []
    default:
      return []
  }
}

/** The app's name for who decides what the agent may do. */
function modeOf({ collaboration_mode, approval_policy, approvals_reviewer, sandbox_policy }: Payload): string {
  if (collaboration_mode?.mode === 'plan') return 'plan'
  if (sandbox_policy?.type === 'danger-full-access' && approval_policy !== 'untrusted') return 'bypassPermissions'
  if (approval_policy === 'never') return 'bypassPermissions'
  if (approvals_reviewer && approvals_reviewer !== 'user') return 'auto'
  return sandbox_policy?.type === 'workspace-write' && approval_policy !== 'untrusted' ? 'acceptEdits' : 'default'
}

function readItem(item: Item, common: Common): Fact[] {
  const words = item.text ?? textOf(item.content)
  const result = (output: string, failed = item.status !== 'completed'): Fact[] => [
    { result: { id: item.id, output, failed } },
  ]
  switch (item.type) {
    case 'UserMessage':
      return [{ entry: { kind: 'prompt', ...common, text: words } }]
    case 'AgentMessage':
    case 'Plan':
      return words.trim() ? [{ entry: { kind: 'text', ...common, text: words } }] : []
    case 'ContextCompaction':
      return [{ entry: { kind: 'note', ...common, note: 'compacted' } }]
    case 'CommandExecution':
      return result(item.aggregated_output ?? '')
    case 'FileChange':
      return result(`${item.stdout ?? ''}${item.stderr ?? ''}`)
    case 'McpToolCall':
      return result(item.error?.message ?? textOf(item.result?.content), item.result?.isError || undefined)
    default:
      return []
  }
}

function readCall(
  { call_id: id, name = '', namespace, arguments: given = {}, input }: Payload,
  common: Common,
): Fact[] {
  if (!id) return []
  const files = [...(input ?? '').matchAll(/^\*\*\* \w+ File: (.+)$/gm)].map(([, path]) => path).join(', ')
  const summary = files || (input ?? summaryOf(given))
  const tool = namespace?.startsWith('mcp__') ? `${namespace}__${name}` : name
  const entry: FeedEntry = { kind: 'tool', ...common, id, name: tool, summary, state: 'running' }
  return [{ entry, input: input ?? (name === 'exec_command' ? summary : JSON.stringify(given, undefined, 2)) }]
}

/**
 * Reads the output that the model was given. For a command, a patch or an MCP call that ran, its item has a more exact
 * result.
 */
function readOutput({ call_id: id = '', output }: Payload): Fact[] {
  const told = textOf(output)
  const failed =
    /^(Wall time: .*\n)?(aborted|patch rejected|\w+ (verification )?failed|user rejected|unsupported call)/i.test(told)
  const hasItem = /^(Chunk ID|Wall time|Exit code):/.test(told)
  return hasItem && !failed ? [] : [{ result: { id, output: told, failed } }]
}

function textOf(words: v.InferOutput<typeof Words> = ''): string {
  return typeof words === 'string' ? words : words.map((part) => part.text ?? `[${part.type}]`).join('\n')
}
