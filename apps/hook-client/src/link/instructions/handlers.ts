import type { Ability, Member, Order, OrderOf, RefusalReason, Report, ResultOf } from '#protocol'
import { whyNot } from '../abilities.ts'
import type { Conversation } from '../conversation.ts'
import type { Services } from '../services.ts'

/** Thrown by whatever carries out an instruction, to refuse it with this reason. */
export class Refusal extends Error {
  readonly reason: RefusalReason
  readonly detail: string | undefined

  constructor(reason: RefusalReason, detail?: string) {
    super(reason)
    this.reason = reason
    this.detail = detail
  }
}

/** One verified instruction that is being carried out. */
export interface Errand {
  id: string
  device: Member
  /** The conversation that it names. Throws a `Refusal` unless that has this ability now. */
  conversation(ability: Ability): Conversation
  /** Whether its device is still in the roster, for work that goes on after the instruction was verified. */
  isFromMember(): Promise<boolean>
  /** Tells the device that the instruction is waiting its turn. */
  queued(): void
  /** Sends the device a report on the instruction's channel. Resolves to whether the relay took it. */
  report(report: Report): Promise<boolean>
}

/** One function for each kind of order. It resolves to the receipt's result, or throws a `Refusal`. */
export type Handlers<Kinds extends Order['kind'] = Order['kind']> = {
  [Kind in Kinds]: (order: OrderOf<Kind>, errand: Errand) => Promise<ResultOf<Kind>>
}

export function requireAbility(
  conversation: Conversation | undefined,
  ability: Ability,
  { settings }: Services,
): Conversation {
  if (!conversation) throw new Refusal('unknown_conversation')
  const reason = whyNot(ability, conversation.state, conversation.controls, settings)
  if (reason) throw new Refusal(reason)
  return conversation
}
