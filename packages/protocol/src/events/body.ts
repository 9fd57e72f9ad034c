import * as v from 'valibot'
import { count, encoded, Hash, Id, JsonObject, Time } from '../fields.ts'
import { limits } from '../limits.ts'

// Every object here is strict: a field that the app does not know might change what is approved,
// so such a body counts as unknown, and is shown raw without Allow.

const text = v.optional(v.string())

export const Question = v.strictObject({
  question: v.string(),
  header: text,
  options: v.array(v.strictObject({ label: v.string(), description: text, preview: text })),
  multiple: v.boolean(),
  /** Whether the user may answer in their own words. */
  freeText: v.boolean(),
})
export type Question = v.InferOutput<typeof Question>

export const FieldValue = v.union([v.string(), v.number(), v.boolean(), v.array(v.string())])
export type FieldValue = v.InferOutput<typeof FieldValue>

export const Field = v.strictObject({
  name: v.string(),
  title: text,
  description: text,
  /** `list` takes several of its options. A `string` with options takes one. */
  type: v.picklist(['string', 'number', 'integer', 'boolean', 'list']),
  required: v.boolean(),
  options: v.optional(v.array(v.strictObject({ value: v.string(), label: v.string() }))),
  /** Bounds on a number's value, a string's length or a list's size. */
  min: v.optional(v.number()),
  max: v.optional(v.number()),
  /** A hint for the keyboard: email, uri, date or date-time. */
  format: text,
  default: v.optional(FieldValue),
})
export type Field = v.InferOutput<typeof Field>

/** A file that the relay holds in encrypted pieces. The sender chose its name and media type, so neither can be trusted. */
export const FileRef = v.strictObject({
  id: Id,
  key: encoded(32),
  size: count(limits.fileBytes),
  hash: Hash,
  name: v.pipe(v.string(), v.maxLength(255)),
  type: v.pipe(v.string(), v.maxLength(255)),
})
export type FileRef = v.InferOutput<typeof FileRef>

/** What an event is about. The kinds are the same for every agent. */
export const Subject = v.variant('kind', [
  v.strictObject({ kind: v.literal('command'), command: v.string(), description: text, directory: v.string() }),
  /** `diff` is unified hunks with no file header: each line starts with `@@`, a space, `+`, `-` or a backslash. */
  v.strictObject({
    kind: v.literal('file'),
    action: v.picklist(['edit', 'create', 'overwrite']),
    path: v.string(),
    diff: v.string(),
  }),
  /** `target` is the host, the MCP server or the path that the call reaches. */
  v.strictObject({ kind: v.literal('tool'), tool: v.string(), target: text, arguments: JsonObject }),
  v.strictObject({ kind: v.literal('questions'), questions: v.array(Question) }),
  v.strictObject({ kind: v.literal('plan'), markdown: v.string() }),
  v.strictObject({ kind: v.literal('form'), server: v.string(), message: v.string(), fields: v.array(Field) }),
  /** A script's yes-or-no question: allow is yes, deny is no. */
  v.strictObject({ kind: v.literal('confirm'), question: v.string() }),
  /** A request past the body limit. It can be denied here, and allowed only in the terminal. */
  v.strictObject({ kind: v.literal('oversized'), tool: v.string(), bytes: count() }),
  /** A turn's last message, in Markdown, and the shells that still run. In stored history it may be a request with a reply. */
  v.strictObject({
    kind: v.literal('finished'),
    message: v.string(),
    durationMs: v.optional(count()),
    running: v.array(v.string()),
    /** The project's uncommitted changes: files, and lines. */
    changes: v.optional(v.strictObject({ files: count(), added: count(), removed: count() })),
  }),
  /** What the agent said, in Markdown, at the end of a turn after which its work goes on. */
  v.strictObject({ kind: v.literal('said'), message: v.string() }),
  /** The agent died in the middle of a turn. */
  v.strictObject({ kind: v.literal('lost') }),
  /** `reason` is the agent's own word for it, such as rate_limit. */
  v.strictObject({ kind: v.literal('failed'), reason: v.string(), message: v.string(), resetsAt: v.optional(Time) }),
  /** Something waits in the terminal that cannot be answered from here. */
  v.strictObject({ kind: v.literal('attention'), message: v.string() }),
  v.strictObject({
    kind: v.literal('message'),
    title: text,
    text: v.string(),
    markdown: v.optional(v.boolean()),
    /** ntfy's scale, 1 to 5. */
    priority: v.optional(count(5)),
    tags: v.optional(v.array(v.string())),
    click: text,
  }),
  /** A prompt that began a turn. */
  v.strictObject({ kind: v.literal('working'), prompt: text }),
  /** Only in stored history. A conversation's state is in its `Status`. */
  v.strictObject({ kind: v.literal('ended') }),
])
export type Subject = v.InferOutput<typeof Subject>
export type SubjectOf<Kind extends Subject['kind']> = Extract<Subject, { kind: Kind }>

/** Why a request deserves a second look. */
export const riskFlags = [
  'recursive_delete',
  'sudo',
  'force_push',
  'discards_work',
  'download_to_shell',
  'secrets',
  'disk_write',
  'deletes_data',
  'tears_down',
  'changes_system',
  'outside_project',
  'unsandboxed',
  'hidden_characters',
  /** The command could not be analysed, so the absence of other flags means nothing. */
  'unreadable',
] as const
export type RiskFlag = (typeof riskFlags)[number]

/** A standing rule that the agent offers with a request. `savedIn` is a file, or absent for this conversation only. */
export const Rule = v.strictObject({
  effect: v.picklist(['allow', 'directory', 'mode']),
  text: v.string(),
  savedIn: text,
})
export type Rule = v.InferOutput<typeof Rule>

/**
 * A machine's passkey check. The devices and passkeys in the roster's first `since` entries count, and later ones need a
 * vouch. `head` is the hash of the last of those entries, or of one after it, and says which branch of a fork is meant.
 */
export const PasskeyPolicy = v.strictObject({
  level: v.picklist(['flagged', 'always']),
  since: count(),
  head: v.optional(Hash),
})
export type PasskeyPolicy = v.InferOutput<typeof PasskeyPolicy>

export type Omission =
  /** The agent did not tell all of the call's arguments. */
  | 'arguments'
  /** The file that would be replaced is too large or unreadable, so its lines are not shown. */
  | 'old_content'
  /** The file does not hold the text that would be replaced, so the places are not known. */
  | 'places'
  /** The agent takes answers by the text of their question, and two questions have the same. */
  | 'same_questions'
  /** The form has a field of a kind that a card cannot fill. */
  | 'fields'
  /** It has a number too large to show or pass on exactly. */
  | 'number'

export const Body = v.strictObject({
  subject: Subject,
  /** Arguments of the call that the subject has no place for. The card shows them all. */
  extra: v.optional(JsonObject),
  /** `RiskFlag`s. One that the app does not know is shown as it is. */
  flags: v.optional(v.array(v.string())),
  rules: v.optional(v.array(Rule)),
  /** The options that the asker supports besides a plain allow or deny. */
  takes: v.optional(v.array(v.picklist(['edit', 'reason', 'stop']))),
  passkey: v.optional(PasskeyPolicy),
  /** What the agent said just before it asked, and the task that it is on. Neither is a part of the request. */
  why: v.optional(v.strictObject({ said: text, task: text })),
  /** The agent gives up by itself `inMs` after the event was made. `reason` is why it asks at all. */
  deadline: v.optional(v.strictObject({ inMs: count(), reason: text })),
  /** The agent's own check blocked this action, and did not ask. Only a notice has it. */
  blocked: v.optional(v.strictObject({ reason: v.string() })),
  /** An `Omission`: why the card is not the whole request. Then it can only be denied here. */
  incomplete: text,
  files: v.optional(v.array(FileRef)),
  /** The id of the call's entry in the conversation's feed, where that is known. */
  entry: text,
})
export type Body = v.InferOutput<typeof Body>
