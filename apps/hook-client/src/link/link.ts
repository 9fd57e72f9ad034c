// The link: the one owner of a host's conversations, its queue and its connection to the relay.
import { api, headOf, type Roster, randomId, SECOND } from '#protocol'
import { noResponse } from '../machine/network.ts'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'
import { createAnswers } from './answers.ts'
import { eventIdOf } from './cards.ts'
import { steadyNow } from './clock.ts'
import type { Conversation } from './conversation.ts'
import { type Conversations, createConversations } from './conversations.ts'
import { createHealth } from './health.ts'
import { createInstructions } from './instructions/instructions.ts'
import { launchHandlers } from './launch/handlers.ts'
import type { Launcher } from './launch/launcher.ts'
import { openNotes } from './notes.ts'
import { createNotices } from './notices.ts'
import { createOutbox } from './outbox.ts'
import type { Place } from './place.ts'
import { keepPolling, type PollResult } from './poll.ts'
import type { Services } from './services.ts'
import { followSettings } from './settings.ts'

export interface Link extends Services {
  conversations: Conversations
  /** Starts to poll the relay. A link that only sends never needs to. */
  listen(): void
  /** Ends all of its work. With `goodbye`, the relay is told, and the app shows it as offline at once. */
  close(goodbye: boolean): Promise<void>
}

export interface LinkOptions {
  /** Without a place, the link runs inside its caller's process. */
  place?: Place
  /** Gives a conversation the controls of its adapter. */
  attach?(conversation: Conversation, link: Link): void
  /** The agents that a device may start, by their adapters' names. */
  launchers?: ReadonlyMap<string, Launcher>
}

/** How long a script has to reconnect to a restarted link, before its card is withdrawn. */
const RETURN_MS = 10 * SECOND

export function openLink({ place, attach, launchers = new Map() }: LinkOptions = {}): Link {
  const [settings, health, notes] = [followSettings(), createHealth(), openNotes(place?.notes)]
  const id = notes.read<string>('link', 'id') ?? randomId()
  notes.write('link', 'id', id)
  const outbox = createOutbox(id, settings.machine, health)
  const unfinished = new Set<Promise<unknown>>()
  const services: Services = {
    id,
    isShared: place !== undefined,
    settings,
    notes,
    health,
    outbox,
    notices: createNotices(settings.pairing()?.id ?? '', outbox),
    answers: createAnswers(settings.machine, outbox, health),
    background(work) {
      const logged = work.catch((error) => log(describe(error))).finally(() => unfinished.delete(logged))
      unfinished.add(logged)
    },
  }
  const conversations = createConversations(services, (conversation) => attach?.(conversation, link))
  const closed = new AbortController()
  const startedAt = steadyNow()
  let polling: Promise<void> | undefined
  let announcedAt: string | undefined

  /**
   * Withdraws the requests that are open at the relay but unknown here, as after a crash, because nobody could act on
   * an answer.
   */
  function closeDeadCards(open: string[]): void {
    if (steadyNow() - startedAt < RETURN_MS) return
    const known = conversations.all().flatMap(({ state }) => state.requests.map((request) => eventIdOf(request.id)))
    for (const event of open) {
      if (known.includes(event) || services.answers.has(event) || outbox.concerns(event)) continue
      services.notices.receipt(event, { state: 'withdrawn', reason: 'unknown' })
    }
  }

  function expect(isFresh: boolean): (result: PollResult, roster: Roster) => Promise<boolean> {
    const takeAnswers = services.answers.expect()
    return async (result, roster) => {
      outbox.wake()
      // The relay may have lost the statuses, a new device has none, and the link before may not have sent its last ones.
      if (isFresh || announcedAt !== headOf(roster).hash) {
        for (const each of conversations.all()) if (!each.isEndSent) each.announce()
      }
      announcedAt = headOf(roster).hash
      const isUnsure = await takeAnswers(result, roster)
      closeDeadCards(result.open)
      if (place) await instructions.take(result.instructions)
      return isUnsure
    }
  }

  const link: Link = {
    ...services,
    conversations,
    listen() {
      if (!settings.pairing()) return
      polling ??= keepPolling({ link: id, machine: settings.machine, health, expect }, closed.signal)
    },
    async close(goodbye) {
      closed.abort()
      conversations.stop(false)
      outbox.stop()
      await Promise.all(unfinished)
      if (!goodbye || !polling) return
      await settings
        .machine()
        .then((machine) => machine.call(api.closeLink, { id }, noResponse(SECOND)))
        .catch(() => {})
    },
  }
  const instructions = createInstructions(services, conversations, launchHandlers(link, launchers))
  return link
}
