import { type Decision, type Draft, limits, NodbellError } from '#protocol'
import { Problem } from '../system/problem.ts'
import { after, onTermination } from '../system/signals.ts'
import { endingOf, endings } from './endings.ts'
import { openEvent } from './open-event.ts'
import type { Reach } from './reach.ts'
import { words } from './words.ts'

/** For a command that only asks: the whole life of one request. Resolves to undefined when nobody answered in time. */
export async function askAndSettle(
  reach: Reach,
  draft: Draft,
  timeoutMs: number,
  patienceMs: number,
): Promise<Decision | undefined> {
  const expiresInMs = Math.min(timeoutMs, limits.requestMs)
  const event = openEvent(reach, draft, { expiresInMs, patienceMs })
  const signal = AbortSignal.any([after(expiresInMs, endings.expired), onTermination(new Problem(words.interrupted))])
  try {
    const { decision, ending } = await event.ask(signal)
    await event.settle(ending)
    return decision
  } catch (reason) {
    const isTimeOut = endingOf(reason) === endings.expired
    await event.settle(isTimeOut ? endings.expired : endings.gone)
    if (!isTimeOut) throw reason
    // Nobody could have answered a question that never arrived.
    if (reach.machine && !event.isSent()) throw new NodbellError('unreachable')
    return undefined
  }
}
