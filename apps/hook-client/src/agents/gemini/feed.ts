// Turns the rows of Gemini CLI's transcript into feed entries. The format is undocumented, so unknown rows are skipped.
import * as v from 'valibot'
import type { FeedEntry } from '#protocol'
import { type Fact, fileTranscript } from '../../link/feed/file-transcript.ts'
import type { Transcript } from '../../link/feed/transcript.ts'
import { summaryOf } from '../rows.ts'
import { isCancellation, isOpen, Row, type ToolCall, textOf } from './transcript.ts'

export const geminiTranscript = (path: string): Transcript => fileTranscript(path, readRow)

function readRow(json: unknown): Fact[] {
  const parsed = v.safeParse(Row, json)
  if (!parsed.success) return []
  const row = parsed.output
  const [common, text] = [{ id: row.id, at: Date.parse(row.timestamp ?? '') || undefined }, textOf(row)]
  switch (row.type) {
    case 'user':
      // The CLI also stores the project's context and the results of calls as user messages. Those are skipped.
      return text && !text.startsWith('<session_context>') ? [{ entry: { kind: 'prompt', ...common, text } }] : []
    case 'gemini':
      return [
        ...(text.trim() ? [{ entry: { kind: 'text' as const, ...common, text } }] : []),
        ...row.toolCalls.flatMap((call) => readCall(call, common.at)),
        { usage: { model: row.model, contextTokens: row.tokens?.input } },
      ]
    case 'error':
      return [{ entry: { kind: 'note', ...common, note: 'error', text } }]
    default:
      return isCancellation(row) ? [{ entry: { kind: 'note', ...common, note: 'interrupted' } }] : []
  }
}

function readCall(call: ToolCall, at: number | undefined): Fact[] {
  const { id, name, args, status, result = [] } = call
  const state = isOpen(call) ? 'running' : status === 'success' ? 'done' : 'failed'
  const entry: FeedEntry = { kind: 'tool', id, at, name, summary: summaryOf(args), state }
  const asked = { entry, input: name === 'run_shell_command' ? entry.summary : JSON.stringify(args, undefined, 2) }
  const response = result[0]?.functionResponse?.response
  const output = response?.error ?? response?.output ?? ''
  return isOpen(call) ? [asked] : [asked, { result: { id, output, failed: state === 'failed' } }]
}
