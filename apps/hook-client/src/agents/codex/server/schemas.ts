// The parts of the server's messages that are read. `codex app-server generate-ts` prints all of them.
import * as v from 'valibot'
import { maybe, text } from '../../rows.ts'

export const FileChange = v.object({
  path: v.string(),
  kind: v.object({ type: v.picklist(['add', 'delete', 'update']), move_path: v.nullish(v.string()) }),
  diff: v.string(),
})
export type FileChange = v.InferOutput<typeof FileChange>

/** One step of a turn. Which parts it has depends on its type. */
export const Item = v.object({
  type: v.string(),
  id: v.string(),
  status: text,
  clientId: text,
  text,
  content: maybe(v.array(v.object({ text }))),
  command: text,
  server: text,
  tool: text,
  changes: maybe(v.array(FileChange)),
})
export type Item = v.InferOutput<typeof Item>

export const Turn = v.object({
  id: v.string(),
  status: v.string(),
  items: v.optional(v.array(Item), []),
  error: v.nullish(v.object({ message: v.string(), codexErrorInfo: v.optional(v.unknown()) })),
})
export type Turn = v.InferOutput<typeof Turn>

export const ThreadStatus = v.object({ type: v.string(), activeFlags: v.optional(v.array(v.string()), []) })
export type ThreadStatus = v.InferOutput<typeof ThreadStatus>

export const ThreadInfo = v.object({
  thread: v.object({
    id: v.string(),
    sessionId: text,
    parentThreadId: text,
    name: text,
    preview: text,
    agentNickname: text,
    cwd: v.string(),
    path: text,
    status: ThreadStatus,
  }),
})

export const Subscribed = v.object({
  ...ThreadInfo.entries,
  model: v.string(),
  reasoningEffort: text,
  initialTurnsPage: v.nullish(v.object({ data: v.array(Turn) })),
})

export const Settings = v.object({ threadSettings: v.object({ model: v.string(), effort: text }) })

export const LoadedThreads = v.object({ data: v.array(v.string()) })

export const RunningCommands = v.object({ data: v.array(v.object({ itemId: v.string(), processId: v.string() })) })

export const Review = v.object({
  reviewId: v.string(),
  targetItemId: text,
  review: v.object({ status: v.string(), rationale: text }),
  action: v.looseObject({ type: v.string(), command: text, cwd: text }),
})
