// Turns the rows of Claude Code's transcript into feed entries. The format is undocumented, so unknown rows are
// skipped.

import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as v from 'valibot'
import type { FeedEntry } from '#protocol'
import { type Fact, fileTranscript, type SubagentFile } from '../../link/feed/file-transcript.ts'
import type { Transcript } from '../../link/feed/transcript.ts'
import { flag, maybe, summaryOf, text, tokens } from '../rows.ts'
import { noteIn } from './inbox.ts'
import { STOPPED_RESULT } from './mod/stopped.ts'
import { subagentsFolder } from './transcript.ts'

const Block = v.object({
  type: v.string(),
  text,
  id: text,
  name: text,
  input: maybe(v.record(v.string(), v.unknown())),
  tool_use_id: text,
  is_error: flag,
  content: v.optional(v.unknown()),
})
type Block = v.InferOutput<typeof Block>

const Row = v.object({
  type: v.picklist(['user', 'assistant', 'attachment', 'system', 'permission-mode']),
  subtype: text,
  content: text,
  promptId: text,
  timestamp: text,
  permissionMode: text,
  isMeta: flag,
  isCompactSummary: flag,
  isApiErrorMessage: flag,
  toolUseResult: maybe(v.object({ status: text })),
  compactMetadata: maybe(v.object({ postTokens: tokens })),
  attachment: maybe(v.object({ type: text, prompt: v.optional(v.unknown()), isMeta: flag })),
  message: maybe(
    v.object({
      model: text,
      content: v.optional(v.unknown()),
      usage: maybe(
        v.object({ input_tokens: tokens, cache_read_input_tokens: tokens, cache_creation_input_tokens: tokens }),
      ),
    }),
  ),
})
type Row = v.InferOutput<typeof Row>

const SubagentMeta = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ description: text, agentType: text, toolUseId: text }),
)

type Common = Pick<FeedEntry, 'id' | 'at' | 'subagent'>

export function claudeTranscript(path: string): Transcript {
  const known = new Map<string, SubagentFile>()
  const folder = subagentsFolder(path)

  async function subagents(): Promise<SubagentFile[]> {
    for (const file of await readdir(folder).catch(() => [])) {
      const name = /^(agent-[\w-]+)\.meta\.json$/.exec(file)?.[1]
      if (!name || known.has(name)) continue
      const meta = v.safeParse(SubagentMeta, await readFile(join(folder, file), 'utf8').catch(() => ''))
      if (!meta.success) continue
      const { description, agentType, toolUseId: call } = meta.output
      // A subagent's prompt is skipped, because the call that started it already shows that. Its usage is skipped too.
      const read = (row: unknown, id: string): Fact[] =>
        readRow(row, id, description || agentType || name).filter(
          (fact) => 'result' in fact || ('entry' in fact && fact.entry.kind !== 'prompt'),
        )
      known.set(name, { path: join(folder, `${name}.jsonl`), name, call, read })
    }
    return [...known.values()]
  }

  return fileTranscript(path, readRow, subagents)
}

function readRow(json: unknown, id: string, subagent?: string): Fact[] {
  const parsed = v.safeParse(Row, json, { abortEarly: true })
  if (!parsed.success) return []
  const row = parsed.output
  const common = { id, at: Date.parse(row.timestamp ?? '') || undefined, subagent }
  switch (row.type) {
    case 'assistant':
      return readReply(row, common)
    case 'user':
      return [...readInput(row, common), { usage: { mode: row.permissionMode } }]
    case 'attachment':
      // A message that came in the middle of a turn.
      return row.attachment?.type === 'queued_command'
        ? readWords(textOf(row.attachment.prompt), row.attachment.isMeta, common)
        : []
    case 'system':
      return readSystem(row, common)
    case 'permission-mode':
      return [{ usage: { mode: row.permissionMode } }]
  }
}

function readSystem({ subtype, content = '', compactMetadata }: Row, common: Common): Fact[] {
  if (subtype === 'compact_boundary')
    return [
      { entry: { kind: 'note', ...common, note: 'compacted' } },
      { usage: { contextTokens: compactMetadata?.postTokens } },
    ]
  const error = /^<local-command-stderr>(.+)<\/local-command-stderr>/s.exec(content)?.[1]
  return error ? [{ entry: { kind: 'note', ...common, note: 'error', text: error } }] : []
}

function readReply({ message, isApiErrorMessage }: Row, common: Common): Fact[] {
  if (isApiErrorMessage) return [{ entry: { kind: 'note', ...common, note: 'error', text: textOf(message?.content) } }]
  // A synthetic reply was written by the CLI and not by the model, so it is not shown.
  if (!message || message.model === '<synthetic>') return []
  const contextTokens = Object.values(message.usage ?? {}).reduce<number>((sum, part) => sum + (part ?? 0), 0)
  const facts = blocksOf(message.content).flatMap(({ type, text, id, name = '', input = {} }, index): Fact[] => {
    if (type === 'text' && text?.trim())
      return [{ entry: { kind: 'text', ...common, id: `${common.id}.${index}`, text } }]
    if (type !== 'tool_use' || !id) return []
    const entry: FeedEntry = { kind: 'tool', ...common, id, name, summary: summaryOf(input), state: 'running' }
    return [{ entry, input: name === 'Bash' ? entry.summary : JSON.stringify(input, undefined, 2) }]
  })
  return [...facts, { usage: { model: message.model, contextTokens: contextTokens || undefined } }]
}

function readInput({ message, isMeta, isCompactSummary, toolUseResult, promptId }: Row, common: Common): Fact[] {
  const blocks = blocksOf(message?.content)
  const results = blocks.filter(({ type }) => type === 'tool_result')
  if (results.length === 0) return isCompactSummary ? [] : readWords(textOf(blocks), isMeta, common)
  // A subagent in the background runs on until its notification comes.
  if (toolUseResult?.status === 'async_launched') return []
  const facts = results.map(({ tool_use_id: id = '', content, is_error: failed = false }) => ({
    result: { id, output: textOf(content), failed },
  }))
  // Stop from a device leaves no other trace. The calls that it ends in one turn share one note.
  const isStopped =
    !common.subagent && facts.some(({ result }) => result.failed && result.output.includes(STOPPED_RESULT))
  const id = `${promptId ?? common.id}.stopped`
  return isStopped ? [...facts, { entry: { kind: 'note', ...common, id, note: 'interrupted' } }] : facts
}

/**
 * Reads a row of the user's. The CLI also stores its own messages in such rows, mostly with `isMeta` or a leading tag.
 */
function readWords(words: string, isMeta: boolean | undefined, common: Common): Fact[] {
  const prompt = (text: string | undefined): Fact[] =>
    text?.trim() ? [{ entry: { kind: 'prompt', ...common, text } }] : []
  const tag = (name: string): string | undefined => words.split(`<${name}>`, 2)[1]?.split(`</${name}>`, 1)[0]
  if (isMeta) return prompt(noteIn(words))
  if (words.startsWith('[Request interrupted by user'))
    return [{ entry: { kind: 'note', ...common, note: 'interrupted' } }]
  switch (/^<([a-z-]+)>/.exec(words)?.[1]) {
    case 'task-notification': {
      const [id, output = ''] = [tag('tool-use-id'), tag('result') ?? tag('summary')]
      // Only a subagent's notification is a call's result. A background shell's call got its result when it started.
      const isOfSubagent = id && tag('summary')?.startsWith('Agent')
      return isOfSubagent ? [{ result: { id, output, failed: tag('status') !== 'completed' } }] : []
    }
    case 'command-name':
    case 'command-message':
      return prompt([tag('command-name'), tag('command-args')].join(' ').trim())
    case 'bash-input':
      return prompt(`!${tag('bash-input')}`)
    case 'bash-stdout':
    case 'bash-stderr':
    case 'local-command-stdout':
    case 'local-command-stderr':
      return []
    default:
      return prompt(words)
  }
}

function blocksOf(content: unknown): Block[] {
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : Array.isArray(content) ? content : []
  return blocks.flatMap((block) => {
    const parsed = v.safeParse(Block, block)
    return parsed.success ? [parsed.output] : []
  })
}

/** A picture or a document is shown as a placeholder that names its type. */
function textOf(content: unknown): string {
  return blocksOf(content)
    .map(({ type, text }) => text ?? `[${type}]`)
    .join('\n')
}
