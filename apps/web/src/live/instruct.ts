// Giving a link an order, and wording what comes of it.
import {
  type Instructing,
  MINUTE,
  type Order,
  type Outcome,
  type PasskeyPolicy,
  type ResultOf,
  steers,
} from '#protocol'
import type { Device } from '../device/device.ts'
import { lookUp } from '../language/language.ts'
import { assertFor } from '../passkeys/passkeys.ts'
import type { Conversation } from '../store/conversations.ts'
import { type Address, remoteFor } from '../store/remotes.ts'
import { useSession } from '../store/session.ts'
import { t } from './words.ts'

/** A link, or one of its conversations, as this device reaches it. */
export interface Target extends Address {
  device: Device
  conversation?: string | undefined
  passkey?: PasskeyPolicy | undefined
}

/** For orders that move a file or start an agent. */
const SLOW_MS = 2 * MINUTE
const isSlow = (order: Order): boolean =>
  ['start', 'resume', 'file', 'command'].includes(order.kind) || (order.kind === 'say' && !!order.files)

/** Returns undefined while the conversation's link is not online. */
export function useTarget(conversation: Conversation | undefined): Target | undefined {
  const { device, store } = useSession()
  if (!conversation?.status) return undefined
  const { machine, thread, status } = conversation
  const isOnline = store.links.value.some((link) => link.id === status.link && link.machine === machine)
  return isOnline ? { device, machine, link: status.link, conversation: thread, passkey: status.passkey } : undefined
}

export const can = (conversation: Conversation | undefined, ability: string): boolean =>
  !!conversation?.status?.can.includes(ability)

/** Asks for the passkey where the machine wants one. Throws only if nothing was sent. */
export function instruct<O extends Order>(
  target: Target,
  order: O,
  instructing: Pick<Instructing, 'id' | 'onQueued'> = {},
): Promise<Outcome<ResultOf<O['kind']>>> {
  const { device, conversation, passkey } = target
  return remoteFor(device, target).instruct(order, {
    ...instructing,
    conversation,
    timeoutMs: isSlow(order) ? SLOW_MS : undefined,
    prove: passkey && steers(order) ? (challenge) => assertFor(device, passkey, challenge) : undefined,
  })
}

export function refusalText(reason: string | undefined, detail?: string): string {
  const text = lookUp({ ...t.refusals, ...t.restrictions }, reason) ?? t.refusals.failed
  return detail ? `${text} (${detail})` : text
}

/** Returns the result of an order that was taken. Otherwise throws an error that says what is known, and what to do. */
export function resultOf<Result>(outcome: Outcome<Result>): Result {
  if (outcome.state === 'taken') return outcome.result
  if (outcome.state === 'refused') throw new Error(refusalText(outcome.reason, outcome.detail))
  throw new Error(outcome.state === 'queued' ? t.stillQueued : t.noReceipt)
}

/** Gives an order, and waits until it is taken. Throws as `resultOf` does. */
export async function ask<O extends Order>(target: Target | undefined, order: O): Promise<ResultOf<O['kind']>> {
  if (!target) throw new Error(t.offline)
  return resultOf(await instruct(target, order, { onQueued: () => {} }))
}
