// Carries out the core's effects for one conversation: it sends cards to the phone and the desktop, and replies to
// callers.
import { hash } from 'node:crypto'
import { type Answer, type EventDraft, fits } from '#protocol'
import { type Desktop, findDesktop, screenOf } from '../desktop/desktop.ts'
import { notPaired } from '../machine/words.ts'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'
import { steadyNow } from './clock.ts'
import type { Effect } from './core/conversation.ts'
import type { Ending, Outcome, RequestObservation } from './core/request.ts'
import type { Environment } from './environment.ts'
import { holdParcel } from './parcels.ts'
import type { Services } from './services.ts'
import { words } from './words.ts'

/** What a caller is told, with the failure that kept the phone from answering, if one did. */
export type Told = Outcome & { failure?: unknown }

/** A request as this process holds it. */
export interface Card {
  draft: EventDraft
  expiresAt: number
  /**
   * The caller's environment. Only the desktop that it names gets buttons, so no other caller can redirect them. If it
   * is undefined, the desktop notification has no buttons.
   */
  env: Environment | undefined
  /** Absent for a prompt that only the terminal can answer. */
  tell?: ((told: Told) => void) | undefined
  observe(observation: Exclude<RequestObservation, { type: 'decided' }>): void
  decide(decided: Omit<RequestObservation & { type: 'decided' }, 'type' | 'prompt'>): void
}

export interface Cards {
  /** Makes a request known before the core is told of it. */
  add(name: string, card: Card): void
  perform(effect: Exclude<Effect, { type: 'notify' }>): void
  /** `draft` is the notice that the core has asked for. */
  notify(name: string, draft: EventDraft, holdMs: number): void
}

/**
 * Turns the core's name for an event into its id. A name depends only on the event's cause, so every process gets the
 * same id.
 */
export const eventIdOf = (name: string): string => hash('sha256', name, 'buffer').toString('base64url', 0, 16)

interface Held extends Card {
  failure?: unknown
  /** Closes its notification on the desktop. */
  onDesktop?: AbortController
}

/** `isHeld` tells whether the core still holds an event's ring back. */
export function createCards(services: Services, envNow: () => Environment, isHeld: (name: string) => boolean): Cards {
  const { settings, outbox, notices, answers } = services
  const cards = new Map<string, Held>()
  const unshown = new Map<string, EventDraft>()

  const desktopOf = async (env: Environment): Promise<Desktop | undefined> =>
    settings.config().desktop ? findDesktop(env) : undefined

  function askPhone(card: Held, holdMs: number): void {
    const { draft, expiresAt, tell } = card
    const onFailure = (error: unknown): void => {
      if (!card.failure) log(describe(error))
      card.failure = error
      card.observe({ type: 'unanswerable', screen: 'phone' })
    }
    if (!settings.pairing()) {
      onFailure(notPaired())
      return
    }
    const asker = tell && {
      onFailure,
      onAnswer: ({ decision, hash }: Answer) => card.decide({ decision, answer: hash }),
    }
    answers.open(draft, { ringsAt: steadyNow() + holdMs, expiresAt }, asker)
    if (!tell && draft.request) notices.receipt(draft.id, { state: 'handed_back', reason: 'stepped_aside' })
  }

  async function askDesktop(card: Held): Promise<void> {
    if (card.onDesktop) return
    const { signal } = Object.assign(card, { onDesktop: new AbortController() }).onDesktop
    const desktop = await desktopOf(card.env ?? envNow())
    const decision = card.tell && card.env ? await desktop?.ask(card.draft, signal) : void desktop?.notify(card.draft)
    if (decision && fits(card.draft.body, decision)) card.decide({ decision })
    else if (!signal.aborted) card.observe({ type: 'unanswerable', screen: 'desktop' })
  }

  function tell(card: Held, outcome: Outcome): void {
    const { draft, failure } = card
    // If the request never reached the relay, the caller is told of the outage, because nobody had the chance to
    // answer.
    const unsent = answers.has(draft.id) && !answers.isSent(draft.id) && services.health.error()
    card.tell?.({ ...outcome, failure: failure ?? (unsent || undefined) })
    card.tell = undefined
    card.onDesktop?.abort()
    answers.suspend(draft.id)
  }

  function receipt(name: string, ending: Ending): void {
    const id = eventIdOf(name)
    log(words.ended(id, [ending.state, ending.reason].filter(Boolean).join(', ')))
    if (ending.state !== 'handed_back') {
      if (cards.delete(name)) answers.close(id)
      unshown.delete(name)
    }
    if (!settings.pairing()) return
    // The caller gets its decision before the receipt is sent. If the link is killed in between, the card says "not
    // known", which is better than wrongly saying "delivered".
    if (ending.state === 'delivered' && services.isShared) setImmediate(() => notices.receipt(id, ending))
    else notices.receipt(id, ending)
  }

  return {
    add(name, card) {
      // When a caller reconnects, its new card replaces the old one.
      cards.get(name)?.onDesktop?.abort()
      cards.set(name, card)
    },
    notify(name, draft, holdMs) {
      if (draft.urgency !== 'none') unshown.set(name, draft)
      if (settings.pairing()) notices.post(draft, holdMs)
      else if (!screenOf(process.platform, envNow())) log(notPaired().message)
    },
    perform(effect) {
      const card = cards.get(effect.id)
      switch (effect.type) {
        case 'ask':
          if (!card) return
          askPhone(card, effect.holdMs)
          // A desktop is asked only when the ring is due. If there is none, `askDesktop` tells the core so straight
          // away.
          return void desktopOf(card.env ?? envNow()).then((desktop) =>
            desktop && isHeld(effect.id) ? undefined : askDesktop(card),
          )
        case 'hold':
          return void (settings.pairing() && outbox.send(holdParcel(eventIdOf(effect.id), effect.holdMs)))
        case 'ring': {
          const notice = unshown.get(effect.id)
          unshown.delete(effect.id)
          if (notice) services.background(desktopOf(envNow()).then((desktop) => desktop?.notify(notice)))
          return void (card && askDesktop(card))
        }
        case 'tell':
          return card && tell(card, effect.outcome)
        case 'receipt':
          return receipt(effect.id, effect.ending)
      }
    },
  }
}
