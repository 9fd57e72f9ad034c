import * as v from 'valibot'
import { utf8 } from '../bytes.ts'
import { Hash, Id, Time } from '../fields.ts'
import { limits } from '../limits.ts'
import { cut, hasHidden } from '../text.ts'
import type { Body, Subject } from './body.ts'
import { maskSecrets } from './masking.ts'

/**
 * `high` needs the user, so it counts in the app's badge and gets a reminder. `normal` rings once. `none` sends no
 * push.
 */
export const Urgency = v.picklist(['high', 'normal', 'none'])
export type Urgency = v.InferOutput<typeof Urgency>

const text = v.optional(v.string())

/** Where an event comes from. `host` is set only where several hosts share one machine's identity. */
export const Context = v.object({ project: text, branch: text, tmux: text, host: text, agent: text, subagent: text })
export type Context = v.InferOutput<typeof Context>

/** The signed part of an event. It fits one push, and is all that a notification and a row of the inbox need. */
export const Preview = v.object({
  /** A `Subject`'s kind, or one that this version does not know. */
  kind: v.string(),
  request: v.boolean(),
  urgency: Urgency,
  thread: Id,
  /** When it was made, by the machine's clock. */
  at: Time,
  /** It waited in the machine's queue while the relay was down. */
  late: v.optional(v.boolean()),
  /** The agent's own check blocked the action, and did not ask. */
  blocked: v.optional(v.boolean()),
  context: Context,
  title: text,
  /** The command, path, question or message itself, with no words to translate. It ends in an ellipsis if it was cut. */
  text: v.string(),
  flags: v.array(v.string()),
  /** True if `text` is the whole request and has no risk flag, so that a notification may offer Allow. */
  oneTap: v.boolean(),
  /** The hash of the body. */
  body: Hash,
})
export type Preview = v.InferOutput<typeof Preview>

const CONTEXT_BYTES = 48
const TITLE_BYTES = 96
/** Text is cut to this size before masking, to bound the work. No notification shows this much. */
const SUMMARY_BYTES = 8192

/** Truncates each part of the context, so that most of a preview is left for its text. */
export function shortContext(context: Context): Context {
  return Object.fromEntries(
    Object.entries(context).flatMap(([key, value]) => (value ? [[key, cut(value, CONTEXT_BYTES)]] : [])),
  )
}

interface Summary {
  title?: string | undefined
  text: string
}

/** What a notification says of a subject. Whatever looks like a secret is masked. */
export function summarize(subject: Subject): Summary {
  const { title, text } = plainSummary(subject)
  const masked = (whole: string): string => maskSecrets(cut(whole, SUMMARY_BYTES))
  return { ...(title && { title: cut(masked(title), TITLE_BYTES) }), text: masked(text) }
}

function plainSummary(subject: Subject): Summary {
  const titled = (title: string | undefined, text: string): Summary => ({ title, text })
  switch (subject.kind) {
    case 'command':
      return { text: subject.command }
    case 'file':
      return { text: subject.path }
    case 'tool':
      return titled(subject.tool, [subject.target, JSON.stringify(subject.arguments)].filter(Boolean).join(' '))
    case 'questions':
      return { text: subject.questions.map(({ question }) => question).join('\n') }
    case 'plan':
      return { text: subject.markdown }
    case 'form':
      return titled(subject.server, subject.message)
    case 'confirm':
      return { text: subject.question }
    case 'oversized':
      return { text: subject.tool }
    case 'failed':
      return titled(subject.reason, subject.message)
    case 'finished':
    case 'said':
    case 'attention':
      return { text: subject.message }
    case 'message':
      return titled(subject.title, subject.text)
    case 'working':
      return { text: subject.prompt ?? '' }
    case 'lost':
    case 'ended':
      return { text: '' }
  }
}

/**
 * Whether a notification shows all of the request, so that it may carry Allow: one short line with nothing to warn of.
 * A command must run in `root`, the project that the notification names.
 */
export function isOneTap(
  { subject, extra = {}, flags = [], passkey, incomplete }: Body,
  root: string | undefined,
): boolean {
  const isLine = subject.kind === 'confirm' || (subject.kind === 'command' && subject.directory === root)
  if (!isLine || passkey || incomplete || flags.length > 0 || Object.keys(extra).length > 0) return false
  const { text } = plainSummary(subject)
  const isShort = utf8(text).length <= limits.oneTapBytes
  return isShort && !/[\t\n]/.test(text) && !hasHidden(text) && maskSecrets(text) === text
}
