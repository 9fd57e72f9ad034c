// The two kinds of message between a device and a link: an instruction, and a report on it or on a feed.
import * as v from 'valibot'
import { type Bytes, sha256, utf8 } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { count, Id, JsonObject } from '../fields.ts'
import { limits } from '../limits.ts'
import type { Envelope } from '../relay/records.ts'
import { Assertion } from '../roster/changes.ts'
import type { Member, Roster } from '../roster/roster.ts'
import { type Self, statementOf, unsealStatement } from '../roster/self.ts'
import { copyFor, type Recipient, seal, unseal } from '../sealing/boxes.ts'
import { type Purpose, sign } from '../sealing/statements.ts'
import { FeedPiece } from './feed.ts'

const text = v.optional(v.string())

/** Every message is padded to at least this size, so that its size reveals neither a short text nor the kind of order. */
const SMALLEST = 2048

const Instruction = v.object({
  /** It stays the same when the instruction is sent again, and a link acts on one id once. */
  id: Id,
  link: Id,
  /** Where the device waits for reports. Each open page has one of its own. */
  channel: Id,
  conversation: v.optional(Id),
  ticket: v.optional(Id),
  counter: count(),
  /** An `Order`, unless the device is newer than the link. */
  order: JsonObject,
  assertion: v.optional(Assertion),
})
export type Instruction = v.InferOutput<typeof Instruction>

/** What a passkey signs for an instruction: all of it, and so its files' hashes too. */
export function instructionChallenge(instruction: Instruction): Promise<Bytes> {
  const { id, link, conversation = null, ticket = null, counter, order } = instruction
  return sha256(utf8(JSON.stringify(['instruction', id, link, conversation, ticket, counter, order])))
}

export function sealInstruction(
  self: Self,
  roster: Roster,
  machine: Recipient,
  instruction: Instruction,
): Promise<Envelope> {
  return enclose(self, roster, 'instruction', instruction, machine)
}

/** Throws `forged` unless a device signed it for this link, and `member_removed` if that device has left the roster. */
export async function unsealInstruction(
  self: Self,
  roster: Roster,
  link: string,
  envelope: Envelope,
): Promise<{ device: Member; instruction: Instruction }> {
  const expected = { purpose: 'instruction', role: 'device', content: Instruction } as const
  const { sender, content } = await unsealStatement(roster, await unseal(self.keys, envelope), expected)
  if (content.link !== link) throw new NodbellError('forged')
  if (sender.removedAt) throw new NodbellError('member_removed')
  return { device: sender, instruction: content }
}

/**
 * A `queued` receipt is followed by a final one. `reason` is a `RefusalReason`, and `detail` adds something like the
 * name of a tmux window.
 */
export const InstructionReceipt = v.object({
  instruction: Id,
  /** The instruction's ticket, so that the receipt of an earlier attempt is not mistaken for this one's. */
  ticket: v.optional(Id),
  counter: count(),
  state: v.picklist(['taken', 'queued', 'refused']),
  reason: text,
  detail: text,
  result: v.optional(JsonObject),
})
export type InstructionReceipt = v.InferOutput<typeof InstructionReceipt>

const Report = v.variant('type', [
  v.object({ type: v.literal('receipt'), ...InstructionReceipt.entries }),
  v.object({ type: v.literal('feed'), ...FeedPiece.entries }),
])
export type Report = v.InferOutput<typeof Report>

/** Throws `too_large` past `limits.envelopeBytes`. */
export function sealReport(self: Self, roster: Roster, device: Recipient, report: Report): Promise<Envelope> {
  return enclose(self, roster, 'report', report, device)
}

/** Throws `forged` unless that very machine signed it, and is still a member. */
export async function unsealReport(self: Self, roster: Roster, machine: string, envelope: Envelope): Promise<Report> {
  const expected = { purpose: 'report', role: 'machine', content: Report } as const
  const { sender, content } = await unsealStatement(roster, await unseal(self.keys, envelope), expected)
  if (sender.id !== machine || sender.removedAt) throw new NodbellError('forged')
  return content
}

async function enclose(
  self: Self,
  roster: Roster,
  purpose: Purpose,
  content: object,
  recipient: Recipient,
): Promise<Envelope> {
  const signed = await sign(self.keys, statementOf(self, roster, purpose, content), SMALLEST)
  if (signed.length > limits.envelopeBytes) throw new NodbellError('too_large')
  return copyFor(recipient.id, await seal(signed, [recipient])) as Envelope
}
