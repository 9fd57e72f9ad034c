import * as v from 'valibot'
import { FileRef, PasskeyPolicy } from '../events/body.ts'
import { count, Hash, Id } from '../fields.ts'
import { limits } from '../limits.ts'
import { FeedPage } from './feed.ts'

const text = v.optional(v.string())
const words = v.pipe(v.string(), v.maxLength(limits.messageCharacters))

export const CommandName = v.picklist(['compact', 'clear', 'plan'])
export type CommandName = v.InferOutput<typeof CommandName>

/**
 * What an instruction asks for. The schemas are strict, so that a link never carries out an order that it only partly
 * understands.
 */
export const Order = v.variant('kind', [
  // These three are for the link itself, and name no conversation.
  v.strictObject({ kind: v.literal('ticket') }),
  v.strictObject({ kind: v.literal('folders') }),
  v.strictObject({ kind: v.literal('start'), folder: v.string(), agent: v.string(), text: words }),

  /** Renews the watch that it names. If the link has no such watch, it starts one whose id is the instruction's. */
  v.strictObject({ kind: v.literal('watch'), watch: v.optional(Id) }),
  v.strictObject({ kind: v.literal('unwatch'), watch: Id }),
  v.strictObject({ kind: v.literal('page'), before: v.string() }),
  v.strictObject({ kind: v.literal('detail'), entry: v.string() }),
  v.strictObject({
    kind: v.literal('say'),
    text: words,
    files: v.optional(v.pipe(v.array(FileRef), v.maxLength(limits.filesPerMessage))),
  }),
  v.strictObject({ kind: v.literal('stop'), turn: v.string() }),
  v.strictObject({ kind: v.literal('command'), name: CommandName }),
  /** `request` is the hash of the body of the event that showed the blocked action. */
  v.strictObject({ kind: v.literal('allow_once'), event: Id, request: Hash }),
  v.strictObject({ kind: v.literal('resume') }),
  v.strictObject({ kind: v.literal('changes') }),
  v.strictObject({ kind: v.literal('diff'), path: v.string() }),
  v.strictObject({ kind: v.literal('file'), path: v.string() }),
])
export type Order = v.InferOutput<typeof Order>
export type OrderOf<Kind extends Order['kind']> = Extract<Order, { kind: Kind }>

/** Whether the order sends the agent text or widens what it may do. Such orders need a passkey at either policy level. */
export function steers({ kind }: Order): boolean {
  return ['say', 'command', 'start', 'resume', 'allow_once'].includes(kind)
}

export const ChangedFile = v.object({
  /** From the top of the repository. */
  path: v.string(),
  change: v.picklist(['added', 'modified', 'deleted']),
  /** Lines. Both are absent where they were not counted, as for a binary file. */
  added: v.optional(count()),
  removed: v.optional(count()),
  /** The machine will not show it, as for a file that looks like a secret. */
  withheld: v.optional(v.boolean()),
})
export type ChangedFile = v.InferOutput<typeof ChangedFile>

const nothing = v.object({})
const cut = v.optional(v.boolean())

/** What comes back with the receipt of an order that was taken. */
export const results = {
  ticket: v.object({ ticket: Id }),
  /** `folders` is empty while the machine's `start-in` is not set. `projects` are whole paths. */
  folders: v.object({
    host: v.string(),
    folders: v.array(v.object({ path: v.string(), projects: v.array(v.string()) })),
    agents: v.array(v.object({ name: v.string(), title: v.string() })),
    passkey: v.optional(PasskeyPolicy),
  }),
  start: v.object({ conversation: Id }),
  watch: v.object({ watch: Id }),
  unwatch: nothing,
  page: FeedPage,
  /** For a prompt or a text, `input` is the whole of it. */
  detail: v.object({ input: v.string(), result: text, cut }),
  say: nothing,
  stop: nothing,
  command: nothing,
  allow_once: nothing,
  resume: nothing,
  /** `total` counts the files that did not fit the list too. */
  changes: v.object({ files: v.array(ChangedFile), total: count() }),
  /** Unified hunks with no file header. */
  diff: v.object({ diff: v.string(), cut, binary: v.optional(v.boolean()) }),
  file: v.object({ file: FileRef }),
} satisfies Record<Order['kind'], v.GenericSchema>
export type ResultOf<Kind extends Order['kind']> = v.InferOutput<(typeof results)[Kind]>

/** Why a link refuses an instruction. */
export const refusals = [
  /** Its ticket has run out, or is from before the link last started. A device asks for another, and tries again. */
  'stale_ticket',
  /** The link does not know the order, or the conversation cannot do that now. */
  'unsupported',
  'unknown_conversation',
  'feed_off',
  'replies_off',
  'not_agreed',
  'passkey_required',
  /** The turn that a stop names is over, or the blocked action can no longer be allowed. */
  'too_late',
  /** The agent did not take it, or the conversation ended while it was queued. */
  'agent_refused',
  /** Too many watchers, queued messages or starts. */
  'too_many',
  'too_large',
  'not_found',
  /** The path is outside what a device may read or start in, or looks like a secret. */
  'forbidden_path',
  'no_git',
  'no_tmux',
  /** The new conversation's terminal shows a dialog, such as for trust or a login, which only the terminal may answer. */
  'needs_terminal',
  /** Anything else. The machine's log has the cause. */
  'failed',
] as const
export type RefusalReason = (typeof refusals)[number]
