import * as v from 'valibot'
import { NodbellError } from '../errors.ts'
import { Hash, Time } from '../fields.ts'
import { devicesOf, type Roster } from '../roster/roster.ts'
import { type Self, statementOf, unsealStatement } from '../roster/self.ts'
import { type Sealed, type SealedCopy, seal, unseal } from '../sealing/boxes.ts'
import { sign } from '../sealing/statements.ts'
import type { Incoming } from './event.ts'

/** The state that a receipt puts its event in. `waiting` means that the machine refused an answer. */
export const ReceiptState = v.picklist(['delivered', 'withdrawn', 'expired', 'handed_back', 'waiting'])
export type ReceiptState = v.InferOutput<typeof ReceiptState>

export type ReceiptReason =
  /** withdrawn: answered or dismissed at the terminal */
  | 'terminal'
  /** withdrawn: answered on the machine's own desktop */
  | 'desktop'
  /** withdrawn: the agent or the script has exited */
  | 'gone'
  /** withdrawn: the prompt is over, and the machine does not know who or what ended it */
  | 'unknown'
  /** expired: the agent's own time-out ended the prompt */
  | 'agent_timed_out'
  /** delivered: the agent was told the denial, but the turn was not stopped */
  | 'not_stopped'
  /** withdrawn: the conversation went on before this notice rang */
  | 'moved_on'
  /** withdrawn: the plan changed while it waited, and is asked again */
  | 'changed'
  /** expired: the machine's own time-out denied it */
  | 'timed_out'
  /** handed back: the user is at the terminal, or the hook could not stay */
  | 'stepped_aside'

const Receipt = v.object({
  state: ReceiptState,
  /** A `ReceiptReason`, or with `waiting` the `ErrorCode` for which the answer was refused. */
  reason: v.optional(v.string()),
  /** With `delivered`, the hash of the answer that the agent was told. */
  answer: v.optional(Hash),
  at: Time,
})
export type Receipt = v.InferOutput<typeof Receipt>

export async function sealReceipt(self: Self, roster: Roster, event: string, receipt: Receipt): Promise<Sealed> {
  return seal(await sign(self.keys, statementOf(self, roster, 'receipt', receipt, event), 512), devicesOf(roster))
}

/** Throws `forged` unless the event's own machine signed it for that event. */
export async function unsealReceipt(
  self: Self,
  roster: Roster,
  event: Pick<Incoming, 'id' | 'machine'>,
  sealed: SealedCopy,
): Promise<Receipt> {
  const signed = await unseal(self.keys, sealed)
  const { sender, content } = await unsealStatement(roster, signed, {
    purpose: 'receipt',
    role: 'machine',
    event: event.id,
    content: Receipt,
  })
  if (sender.id !== event.machine.id) throw new NodbellError('forged')
  return content
}
