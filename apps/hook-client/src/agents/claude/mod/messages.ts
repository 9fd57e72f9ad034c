// The messages between the mod and the link. The mod polls for orders, and reports their results and the session's
// state.
import * as v from 'valibot'
import type { CommandName } from '#protocol'

const time = v.optional(v.number())

/** All that the mod knows of its session. Each report has the whole of it, so a link that starts again misses nothing. */
export const Facts = v.object({
  state: v.picklist(['busy', 'waiting', 'idle']),
  /** The permission modes that the session has been in. The present one is last. */
  modes: v.array(v.string()),
  /** After Esc on a turn, Claude Code takes no prompt and no command from a mod until someone submits one at the terminal. */
  isHalted: v.boolean(),
  /** Whether Claude Code has let the mod hear a settings hook's event. Under an organisation's policy it never does. */
  hearsHooks: v.boolean(),
  /** These three are by the wall clock. `dialogTo` is absent while the latest dialog still shows. */
  typedAt: v.number(),
  dialogFrom: time,
  dialogTo: time,
  /** The latest tool calls that were allowed and began to run. */
  started: v.array(v.string()),
  /** What the main agent said before its latest calls. The transcript may get that only after their dialogs. */
  said: v.optional(v.string()),
  /** Present only while a device watches. */
  live: v.optional(
    v.object({
      streaming: v.string(),
      model: v.optional(v.string()),
      contextTokens: v.optional(v.number()),
      contextWindow: v.optional(v.number()),
      costUsd: v.optional(v.number()),
    }),
  ),
})
export type Facts = v.InferOutput<typeof Facts>

/** `value` is what Claude Code answered, and `error` what it threw. */
const Result = v.object({ id: v.string(), value: v.optional(v.unknown()), error: v.optional(v.string()) })
export type Result = v.InferOutput<typeof Result>

/** `instance` is new each time that the mod is loaded. `secret` is the session's NODBELL_SECRET, which chooses the link. */
export const Sender = v.object({ pid: v.number(), instance: v.string(), secret: v.optional(v.string()) })
export type Sender = v.InferOutput<typeof Sender>

export const Report = v.object({ ...Sender.entries, facts: Facts, results: v.array(Result) })
export type Report = v.InferOutput<typeof Report>

/** A tool call. In an order, it matches any call of that tool that has at least these arguments. */
export type Call = { tool: string; input: unknown }

export type Order =
  /** Also makes the mod report. */
  | { kind: 'watch'; isWatched: boolean }
  | { kind: 'say'; text: string }
  | { kind: 'command'; name: CommandName }
  | { kind: 'stop' }
  /** `dialog` names it for a `withdraw`. */
  | { kind: 'ask'; dialog: string; question: Question }
  | { kind: 'withdraw'; dialog: string }
  /** Resolves to auto mode's verdict on this turn's latest such call, if it gave one. */
  | ({ kind: 'verdict' } & Call)
  /** Makes auto mode ask about the next such call, in place of deciding it. */
  | ({ kind: 'escalate'; until: number } & Call)

export type Question = {
  header: string
  question: string
  multiSelect: boolean
  options: { label: string; description: string }[]
}

/** An order that arrives after `expiresAt`, as when the agent was suspended, has been reported as refused and is dropped. */
export interface Parcel {
  id: string
  expiresAt: number
  order: Order
}
