import * as v from 'valibot'
import { count, Id, Time } from '../fields.ts'

const text = v.optional(v.string())

/** `at` is by the machine's clock. `subagent` is the task of the subagent that the entry comes from. */
const common = { id: v.string(), at: v.optional(Time), subagent: text }

/** One entry of a transcript, in a form that all agents share. A later entry with the same id replaces it in place. */
export const FeedEntry = v.variant('kind', [
  /** With `cut`, the text goes on, and a `detail` order fetches more of it. */
  v.object({ kind: v.literal('prompt'), ...common, text: v.string(), cut: v.optional(v.boolean()) }),
  /** What the agent said, in Markdown. */
  v.object({ kind: v.literal('text'), ...common, text: v.string(), cut: v.optional(v.boolean()) }),
  /** `summary` is the command, path or task. A `detail` order fetches the input and the result. */
  v.object({
    kind: v.literal('tool'),
    ...common,
    name: v.string(),
    summary: v.string(),
    state: v.picklist(['running', 'done', 'failed']),
  }),
  v.object({ kind: v.literal('note'), ...common, note: v.picklist(['interrupted', 'compacted', 'error']), text }),
])
export type FeedEntry = v.InferOutput<typeof FeedEntry>

/** Entries, oldest first. `before` asks for the page before this one, and is absent at the start of the transcript. */
export const FeedPage = v.object({ entries: v.array(FeedEntry), before: text })
export type FeedPage = v.InferOutput<typeof FeedPage>

/** The agent's model, mode and usage. Each field is absent where it is not known. */
export const Usage = v.object({
  model: text,
  mode: text,
  contextTokens: v.optional(count()),
  contextWindow: v.optional(count()),
  costUsd: v.optional(v.number()),
})
export type Usage = v.InferOutput<typeof Usage>

/** What has changed since the piece before. Piece 0 holds the newest page. */
export const FeedPiece = v.object({
  watch: Id,
  seq: count(),
  ...FeedPage.entries,
  /** All of the text that the agent is writing now. Empty once that has become an entry. */
  streaming: text,
  usage: v.optional(Usage),
})
export type FeedPiece = v.InferOutput<typeof FeedPiece>
