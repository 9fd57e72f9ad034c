import {
  type Decision,
  type Draft,
  fits,
  hasCode,
  limits,
  NodbellError,
  type Outgoing,
  prepareEvent,
  type Self,
  summarize,
  type Timing,
  utf8,
} from '#protocol'
import { Problem } from '../cli/problem.ts'
import { askPhone } from './phone.ts'
import { holdWhileTyping, nobody, type Presence } from './presence.ts'
import type { Ending } from './queue.ts'
import { notPaired, type Reach } from './reach.ts'
import { settle } from './settle.ts'
import { after, onTermination } from './signals.ts'
import { words } from './words.ts'

export interface Asking {
  presence?: Presence
  expiresInMs?: number
  /** How long the relay may stay unreachable before asking fails. Without it, for as long as the request waits. */
  patienceMs?: number | undefined
  supersedes?: boolean
  /** Called once the relay has the request. */
  onSent?(): void
}

/** The user's decision, and the receipt that is owed once it has been acted on. */
export interface Reply {
  decision: Decision
  ending: Ending
}

/**
 * Asks on the phone and on the desktop, and resolves to the first decision. Rejects with the signal's reason, or with
 * what keeps any answer from coming. Either way, the caller then settles the request.
 */
export async function ask(
  { machine, desktop }: Reach,
  draft: Draft,
  asking: Asking,
  stop: AbortSignal,
): Promise<Reply> {
  const {
    presence = nobody,
    expiresInMs = limits.requestMs,
    patienceMs = Infinity,
    supersedes,
    onSent = () => {},
  } = asking
  const done = new AbortController()
  const signal = AbortSignal.any([stop, done.signal])
  const expiresAt = Date.now() + expiresInMs

  async function onPhone(): Promise<Reply> {
    if (!machine) throw notPaired()
    const timing = (): Timing => ({
      holdMs: presence.holdMs(),
      expiresInMs: Math.max(0, Math.min(expiresInMs, expiresAt - Date.now())),
      supersedes,
    })
    const { decision, hash } = await askPhone(
      machine,
      await prepareRequest(machine.self, draft),
      { timing, patienceMs, onSent },
      signal,
    )
    return { decision, ending: { state: 'delivered', answer: hash } }
  }

  async function onDesktop(): Promise<Reply> {
    await holdWhileTyping(machine, draft.id, presence, signal)
    const decision = await desktop?.ask(draft, signal)
    if (!decision || !fits(draft.body, decision)) throw notPaired()
    return { decision, ending: { state: 'withdrawn', reason: 'desktop' } }
  }

  try {
    const phone = onPhone()
    // An impatient caller hears of a failure at once. For any other, the desktop may still answer.
    const either = Promise.any([phone, onDesktop()])
    return await (machine && patienceMs < Infinity ? Promise.race([phone, either]) : either)
  } catch (error) {
    stop.throwIfAborted()
    throw error instanceof AggregateError ? error.errors[0] : error
  } finally {
    done.abort()
  }
}

/** For a command that only asks: the whole life of one request. Resolves to undefined when nobody answered in time. */
export async function askAndSettle(
  reach: Reach,
  draft: Draft,
  timeoutMs: number,
  patienceMs: number,
): Promise<Decision | undefined> {
  const expired: Ending = { state: 'expired' }
  const gone: Ending = { state: 'withdrawn', reason: 'gone' }
  const expiresInMs = Math.min(timeoutMs, limits.requestMs)
  let ending = gone
  let isSent = false
  try {
    const signal = AbortSignal.any([after(expiresInMs, expired), onTermination(new Problem(words.interrupted))])
    const reply = await ask(reach, draft, { expiresInMs, patienceMs, onSent: () => (isSent = true) }, signal)
    ending = reply.ending
    return reply.decision
  } catch (error) {
    const isTimeOut = error === expired || (hasCode(error, 'request_closed') && error.facts.detail === 'expired')
    if (!isTimeOut || (reach.machine && !isSent)) throw error === expired ? new NodbellError('unreachable') : error
    ending = expired
    return undefined
  } finally {
    if (reach.machine) await settle(reach.machine, draft.id, ending, isSent)
  }
}

/** A request past the body limit still rings, as one that can only be denied. */
export async function prepareRequest(self: Self, draft: Draft): Promise<Outgoing> {
  return prepareEvent(self, draft).catch((error) => {
    if (!hasCode(error, 'too_large')) throw error
    const { subject, flags, takes, passkey } = draft.body
    const { title, text } = summarize(subject)
    const oversized = {
      kind: 'oversized',
      tool: title ?? text.slice(0, 200),
      bytes: utf8(JSON.stringify(draft.body)).length,
    } as const
    return prepareEvent(self, { ...draft, body: { subject: oversized, flags, takes, passkey } })
  })
}
