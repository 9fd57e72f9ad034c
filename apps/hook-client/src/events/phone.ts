import {
  type Answer,
  api,
  devicesOf,
  type Head,
  hasCode,
  NodbellError,
  type Outgoing,
  openAnswer,
  pause,
  type Roster,
  retry,
  type SealedCopy,
  sendEvent,
  sendReceipt,
  type Timing,
  wrapKeyForEach,
} from '#protocol'
import type { Machine } from '../machine/machine.ts'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'
import { flushQuietly, noResponse } from './notify.ts'
import { words } from './words.ts'

export interface Waiting {
  /** Asked at each send, since the event may have to be sent again much later. */
  timing(): Timing
  /** How long the relay may stay unreachable before the wait fails. */
  patienceMs: number
  onSent(): void
}

/** A poll that a proxy cut after this long may have been parked, so it says nothing against the relay. */
const PARKED_MS = 2000
/** Patience is for a relay that restarts under a waiting request. One that was never there gets no more than this. */
const FIRST_SEND_MS = 6000

/**
 * Sends a request, and resolves only once a device in the roster has answered that very request.
 * Rejects with the signal's reason, or with what keeps any answer from coming.
 */
export async function askPhone(
  machine: Machine,
  event: Outgoing,
  waiting: Waiting,
  signal: AbortSignal,
): Promise<Answer> {
  const { patienceMs } = waiting
  const first = { ...waiting, patienceMs: patienceMs < Infinity ? Math.min(patienceMs, FIRST_SEND_MS) : patienceMs }
  let sealedTo = await publish(machine, event, first, signal)
  void flushQuietly(machine, signal)
  for (;;) {
    const outcome = await patiently(patienceMs, signal, async () => {
      const turn = await poll(machine, event.draft.id, sealedTo, signal)
      if (typeof turn === 'string') return turn
      sealedTo = await shareWithNewDevices(machine, event, sealedTo, await machine.sync(turn.head, signal), signal)
      return turn.answer && acceptOrRefuse(machine, event, turn.answer, signal)
    })
    if (typeof outcome === 'object') return outcome
    if (outcome === 'forgotten') await publish(machine, event, waiting, signal)
    // A proxy that is slow to give up on a dead relay looks the same, so a call that is never parked tells which.
    if (outcome === 'cut') await within(patienceMs, signal, (bounded) => machine.call(api.about, {}, bounded))
    // A relay that returns at once, time after time, must not make us spin.
    await pause(50, signal)
  }
}

/** Sends an event until the relay has it. Resolves to the roster that it is sealed to. */
export async function publish(
  machine: Machine,
  event: Outgoing,
  waiting: Waiting,
  signal: AbortSignal,
): Promise<Roster> {
  const roster = await within(waiting.patienceMs, signal, (bounded) =>
    sendEvent(machine, event, waiting.timing(), bounded),
  )
  waiting.onSent()
  return roster
}

async function poll(
  machine: Machine,
  id: string,
  known: Roster,
  signal: AbortSignal,
): Promise<{ head: Head; answer?: SealedCopy | undefined } | 'forgotten' | 'cut'> {
  const started = performance.now()
  try {
    const turn = await machine.call(api.waitForAnswer, { id, seq: known.hashes.length }, signal)
    if (turn.state !== 'waiting' && turn.state !== 'answered')
      throw new NodbellError('request_closed', { detail: turn.state })
    return turn
  } catch (error) {
    if (hasCode(error, 'unknown_event')) return 'forgotten'
    // The relay was here a moment ago. While it restarts, some proxies answer with a page of their own.
    if (hasCode(error, 'not_a_relay')) throw new NodbellError('unreachable', { detail: describe(error) })
    if (hasCode(error, 'unreachable') && performance.now() - started > PARKED_MS) return 'cut'
    throw error
  }
}

async function shareWithNewDevices(
  machine: Machine,
  event: Outgoing,
  before: Roster,
  now: Roster,
  signal: AbortSignal,
): Promise<Roster> {
  const newcomers = devicesOf(now).filter(({ addedAt }) => addedAt > before.hashes.length)
  if (newcomers.length > 0) {
    await machine.call(
      api.shareEvent,
      { id: event.draft.id, keys: await wrapKeyForEach(event.contentKey, newcomers) },
      signal,
    )
  }
  return now
}

/** A refused answer returns the request to waiting, and the devices learn why. */
async function acceptOrRefuse(
  machine: Machine,
  event: Outgoing,
  sealed: SealedCopy,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  try {
    return await machine.atHead((roster) => openAnswer(machine.self, roster, event, sealed), signal)
  } catch (error) {
    if (!hasCode(error, 'forged', 'old_head', 'member_removed', 'unfit_answer', 'passkey_required')) throw error
    log(words.refused(event.draft.id, error.code))
    await sendReceipt(machine, event.draft.id, { state: 'waiting', reason: error.code }, signal)
    return undefined
  }
}

/** As `patiently`, for a call that the relay answers at once, so that its silence counts too. */
function within<T>(patienceMs: number, signal: AbortSignal, attempt: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const bounded = AbortSignal.any([signal, noResponse(patienceMs)])
  return patiently(patienceMs, bounded, () => attempt(bounded))
}

function patiently<T>(patienceMs: number, signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  let since: number | undefined
  return retry(attempt, signal, (error) => {
    if (since === undefined) log(describe(error))
    since ??= performance.now()
    // The next attempt may be a while off, so the wait fails a little early and not late.
    if (performance.now() - since > patienceMs / 2) throw error
  })
}
