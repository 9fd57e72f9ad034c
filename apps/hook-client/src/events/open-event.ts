import { type Decision, type Draft, fits, limits, type Outgoing, prepareEvent } from '#protocol'
import type { Machine } from '../machine/machine.ts'
import { aborted } from '../system/signals.ts'
import { type Ending, endings } from './endings.ts'
import { withinLimit } from './oversized.ts'
import { askPhone, publish, type Waiting } from './phone.ts'
import { holdWhileTyping, nobody, type Presence } from './presence.ts'
import { notPaired, type Reach } from './reach.ts'
import { settle } from './settle.ts'

export interface Opening {
  presence?: Presence
  expiresInMs?: number
  /** How long the relay may stay unreachable before the wait fails. Without it, for as long as the event is open. */
  patienceMs?: number | undefined
  supersedes?: boolean
  /** Called once the relay has the event. */
  onSent?(): unknown
}

/** The user's decision, and the receipt that is owed once it has been acted on. */
export interface Reply {
  decision: Decision
  ending: Ending
}

/**
 * An event whose card stays open until it is settled. `ask` and `ring` send it, and reject with the signal's reason or
 * with what keeps the user from being reached. However they end, the caller then calls `settle`.
 */
export interface OpenEvent {
  /** Asks on the phone and on the desktop, and resolves to the first decision. */
  ask(signal: AbortSignal): Promise<Reply>
  /** Rings for what only the terminal can answer. Resolves only where there is no card to keep open. */
  ring(signal: AbortSignal): Promise<void>
  /** Whether the relay has said that it has the event. */
  isSent(): boolean
  settle(ending: Ending): Promise<void>
}

export function openEvent({ machine, desktop }: Reach, draft: Draft, opening: Opening = {}): OpenEvent {
  const { presence = nobody, expiresInMs = limits.requestMs, patienceMs = Infinity, supersedes } = opening
  const expiresAt = Date.now() + expiresInMs
  let isSent = false
  const waiting: Waiting = {
    patienceMs,
    timing: () => ({
      holdMs: presence.holdMs(),
      expiresInMs: Math.max(0, Math.min(expiresInMs, expiresAt - Date.now())),
      supersedes,
    }),
    onSent() {
      isSent = true
      opening.onSent?.()
    },
  }

  const prepare = ({ self }: Machine): Promise<Outgoing> =>
    prepareEvent(self, { ...draft, body: withinLimit(draft.body) })

  async function askOnPhone(signal: AbortSignal): Promise<Reply> {
    if (!machine) throw notPaired()
    const { decision, hash } = await askPhone(machine, await prepare(machine), waiting, signal)
    return { decision, ending: { state: 'delivered', answer: hash } }
  }

  async function askOnDesktop(signal: AbortSignal): Promise<Reply> {
    await holdWhileTyping(machine, draft.id, presence, signal)
    const decision = await desktop?.ask(draft, signal)
    if (!decision || !fits(draft.body, decision)) throw notPaired()
    return { decision, ending: endings.desktop }
  }

  async function ringPhone(signal: AbortSignal): Promise<void> {
    if (!machine) return
    await publish(machine, await prepare(machine), waiting, signal)
    if (draft.request) await settle(machine, draft.id, endings.steppedAside, isSent)
    await aborted(signal)
  }

  return {
    async ask(stop) {
      const done = new AbortController()
      const signal = AbortSignal.any([stop, done.signal])
      try {
        const phone = askOnPhone(signal)
        const either = Promise.any([phone, askOnDesktop(signal)])
        // An impatient caller hears of a failure at once. For any other, the desktop may still answer.
        return await (machine && patienceMs < Infinity ? Promise.race([phone, either]) : either)
      } catch (error) {
        stop.throwIfAborted()
        throw error instanceof AggregateError ? error.errors[0] : error
      } finally {
        done.abort()
      }
    },
    async ring(signal) {
      const onDesktop = holdWhileTyping(machine, draft.id, presence, signal).then(() => desktop?.notify(draft))
      await Promise.all([ringPhone(signal), onDesktop])
    },
    isSent: () => isSent,
    settle: async (ending) => machine && settle(machine, draft.id, ending, isSent),
  }
}
