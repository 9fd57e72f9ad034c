import * as v from 'valibot'
import { NodbellError } from '../errors.ts'
import { PasskeyPolicy } from '../events/body.ts'
import { Context } from '../events/preview.ts'
import { Id, Time } from '../fields.ts'
import { devicesOf, type Member, type Roster } from '../roster/roster.ts'
import { type Self, statementOf, unsealStatement } from '../roster/self.ts'
import { type Sealed, type SealedCopy, seal, unseal } from '../sealing/boxes.ts'
import { sign } from '../sealing/statements.ts'

const text = v.optional(v.string())

export const ConversationState = v.picklist(['working', 'needs_you', 'idle', 'ended', 'lost'])
export type ConversationState = v.InferOutput<typeof ConversationState>

/** What a device may ask of a conversation. `files` covers the project's changes, and files in both directions. */
export type Ability = 'watch' | 'say' | 'stop' | 'compact' | 'clear' | 'plan' | 'files' | 'resume'

/** Why a conversation offers less than its agent could. `not_agreed` means that the machine's user has yet to allow it. */
export type Restriction = 'feed_off' | 'replies_off' | 'not_agreed'

/** A conversation as its link knows it. A device keeps the one with the latest `at`. */
export const Status = v.object({
  /** The same id as the `thread` of its events. */
  conversation: Id,
  /** The link that owns it. While that link is not online, the state of a live conversation is not known. */
  link: Id,
  /**
   * When the status was made, by the machine's clock. It is always later than in the previous status, even if that
   * clock was set back.
   */
  at: Time,
  state: ConversationState,
  since: Time,
  /** Its given name, or else its first prompt. */
  title: text,
  /** The last thing that was said or asked in it. */
  line: text,
  context: Context,
  /** Names the turn that is running, for a `stop`. */
  turn: text,
  /** `Ability`s that it has right now. */
  can: v.array(v.string()),
  /** Whether a message would reach the model as the user's own words, or only as a note from a hook. */
  saysAs: v.picklist(['user', 'note']),
  /** `Restriction`s. */
  restrictions: v.array(v.string()),
  /** Set while its last turn has failed. */
  failure: v.optional(v.object({ reason: v.string(), resetsAt: v.optional(Time) })),
  /** The events about blocked actions that `allow_once` can still name. */
  blocked: v.array(Id),
  /** What became of its latest messages, for a device that was asleep when their receipts came. */
  messages: v.array(v.object({ id: Id, state: v.picklist(['queued', 'taken', 'refused']), reason: text })),
  passkey: v.optional(PasskeyPolicy),
  /** The conversation that took over its terminal, as after a clear. */
  next: v.optional(Id),
})
export type Status = v.InferOutput<typeof Status>

export const isLive = (state: ConversationState): boolean => state !== 'ended' && state !== 'lost'

export async function sealStatus(self: Self, roster: Roster, status: Status): Promise<Sealed> {
  return seal(await sign(self.keys, statementOf(self, roster, 'status', status), 2048), devicesOf(roster))
}

/** Throws `old_head` when the roster must catch up first, and `forged` unless that machine signed it for that conversation. */
export async function unsealStatus(
  self: Self,
  roster: Roster,
  record: { machine: string; conversation: string; status: SealedCopy },
): Promise<{ machine: Member; status: Status }> {
  const signed = await unseal(self.keys, record.status)
  const { sender, content } = await unsealStatement(roster, signed, {
    purpose: 'status',
    role: 'machine',
    content: Status,
  })
  if (sender.id !== record.machine || content.conversation !== record.conversation) throw new NodbellError('forged')
  return { machine: sender, status: content }
}
