// Tracks the requests that wait at the relay, and verifies the answers to them.
import {
  type Answer,
  decode,
  derive,
  devicesOf,
  type EventDraft,
  hasCode,
  NodbellError,
  type Outgoing,
  prepareEvent,
  type Roster,
  type SealedCopy,
  unsealAnswer,
  wrapKeyForEach,
} from '#protocol'
import type { Machine } from '../machine/machine.ts'
import { log } from '../system/log.ts'
import type { Health } from './health.ts'
import type { Outbox } from './outbox.ts'
import { eventParcel, receiptParcel, type Schedule } from './parcels.ts'
import { words } from './words.ts'

export interface Asker {
  /** A device in the roster has answered this very request. */
  onAnswer(answer: Answer): void
  /** Called when no device will be able to answer, with the cause. */
  onFailure(error: unknown): void
}

export interface Answers {
  /**
   * Sends a request, and sends it again if the relay loses it. Without an asker, it can be answered only in the
   * terminal.
   */
  open(draft: EventDraft, schedule: Schedule, asker?: Asker): void
  /** Stops delivering answers for the request. One that arrives is kept until `open` is called again. */
  suspend(id: string): void
  close(id: string): void
  has(id: string): boolean
  /** Whether the relay has said that it has the request. */
  isSent(id: string): boolean
  /**
   * Call this before each poll. It returns a function that handles the poll's result, and resolves to true if the next
   * poll should return at once.
   */
  expect(): (turn: Turn, roster: Roster) => Promise<boolean>
}

interface Turn {
  open: string[]
  answers: { id: string; answer: SealedCopy }[]
}

interface Waiting {
  draft: EventDraft
  schedule: Schedule
  event: Promise<Outgoing>
  asker: Asker | undefined
  /** `resent` means that it was sent again because the relay did not list it. */
  progress: 'sending' | 'sent' | 'resent' | 'failed'
  /** The devices that are known to have its key. */
  readers: Set<string>
}

export function createAnswers(machineNow: () => Promise<Machine>, outbox: Outbox, health: Health): Answers {
  const waiting = new Map<string, Waiting>()
  /** Answers that arrived while their request had no asker, as happens just after the link restarts. */
  const early = new Map<string, SealedCopy>()

  /**
   * The content key is derived and not random, so that a restarted link can still wrap it for a device that joins
   * later.
   */
  async function prepare(draft: EventDraft): Promise<Outgoing> {
    const { self, host } = await machineNow()
    const key = await derive(decode(self.keys.sealSecret), `content key ${draft.id}`, 32)
    return prepareEvent(self, { ...draft, context: { ...draft.context, host } }, key)
  }

  function fail(request: Waiting, error: unknown): void {
    request.progress = 'failed'
    request.asker?.onFailure(error)
  }

  async function send(request: Waiting, progress: 'sent' | 'resent'): Promise<void> {
    request.progress = 'sending'
    const delivery = await outbox.send(eventParcel(request.draft, request.schedule, request.event))
    if (delivery.status === 'refused') fail(request, delivery.error)
    if (delivery.status === 'taken') request.progress = progress
  }

  /**
   * Wraps the request's key for devices that joined after it was sent. Sending the event again would not update its
   * keys.
   */
  function share(request: Waiting, roster: Roster): void {
    const { id } = request.draft
    if (devicesOf(roster).every((device) => request.readers.has(device.id))) return
    request.readers = new Set(devicesOf(roster).map((device) => device.id))
    void outbox.send({
      key: `keys ${id}`,
      event: id,
      async seal(_, current) {
        return { type: 'keys', id, keys: await wrapKeyForEach((await request.event).contentKey, devicesOf(current)) }
      },
    })
  }

  /**
   * Passes a valid answer to the asker. An invalid one gets a receipt that reopens the request and tells the devices
   * why.
   */
  async function verify(id: string, sealed: SealedCopy): Promise<void> {
    const request = waiting.get(id)
    if (!request?.asker) return void early.set(id, sealed)
    const [machine, event] = [await machineNow(), await request.event]
    try {
      const answer = await machine.atHead((roster) => unsealAnswer(machine.self, roster, event, sealed))
      if (waiting.get(id)?.asker) waiting.get(id)?.asker?.onAnswer(answer)
      else early.set(id, sealed)
    } catch (error) {
      if (!hasCode(error, 'forged', 'old_head', 'member_removed', 'unfit_answer', 'passkey_required')) throw error
      log(words.refused(id, error.code))
      if (waiting.has(id)) void outbox.send(receiptParcel(id, { state: 'waiting', reason: error.code }))
    }
  }

  health.onRefusal((error) => {
    for (const request of waiting.values()) request.asker?.onFailure(error)
  })

  return {
    open(draft, schedule, asker) {
      const known = waiting.get(draft.id)
      const request = known ?? {
        draft,
        schedule,
        asker,
        event: prepare(draft),
        progress: 'sending',
        readers: new Set(),
      }
      request.asker = asker
      waiting.set(draft.id, request)
      request.event.catch(() => {})
      if (!known) void send(request, 'sent')
      const sealed = early.get(draft.id)
      if (sealed && early.delete(draft.id)) verify(draft.id, sealed).catch((error) => fail(request, error))
    },
    suspend(id) {
      const request = waiting.get(id)
      if (request) request.asker = undefined
    },
    close(id) {
      waiting.delete(id)
      for (const kind of ['event', 'keys', 'hold']) outbox.cancel(`${kind} ${id}`)
    },
    has: (id) => waiting.has(id),
    isSent: (id) => waiting.get(id)?.progress !== 'sending',
    expect() {
      const sent = [...waiting.values()].filter(({ progress }) => progress === 'sent' || progress === 'resent')
      return async ({ open, answers }, roster) => {
        for (const id of early.keys()) if (!open.includes(id)) early.delete(id)
        for (const { id, answer } of answers) await verify(id, answer)
        for (const request of waiting.values()) share(request, roster)
        for (const request of sent.filter(({ draft }) => waiting.get(draft.id)?.asker)) {
          if (open.includes(request.draft.id)) request.progress = 'sent'
          else if (request.progress === 'sent') void send(request, 'resent')
          else fail(request, new NodbellError('request_closed'))
        }
        // A request that was sent during this poll may be missing only because the relay answered the poll first, so
        // poll again.
        return [...waiting.values()].some(
          (request) => request.asker && request.progress === 'sent' && !open.includes(request.draft.id),
        )
      }
    },
  }
}
