import { hasCode, type Receipt, type ReceiptReason } from '#protocol'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'

/** How an event ended, as its receipt says. It is also the reason with which a wait is aborted. */
export type Ending = Omit<Receipt, 'at' | 'reason'> & { reason?: ReceiptReason }

export const endings = {
  terminal: { state: 'withdrawn', reason: 'terminal' },
  desktop: { state: 'withdrawn', reason: 'desktop' },
  gone: { state: 'withdrawn', reason: 'gone' },
  movedOn: { state: 'withdrawn', reason: 'moved_on' },
  changed: { state: 'withdrawn', reason: 'changed' },
  /** The machine can take no answer, and its log says why. */
  failed: { state: 'withdrawn' },
  steppedAside: { state: 'handed_back', reason: 'stepped_aside' },
  timedOut: { state: 'expired', reason: 'timed_out' },
  expired: { state: 'expired' },
} as const satisfies Record<string, Ending>

/** The ending that a wait was rejected with. Any other reason is a failure, and is logged. */
export function endingOf(reason: unknown): Ending {
  const ending = Object.values(endings).find((known) => known === reason)
  if (ending) return ending
  if (hasCode(reason, 'request_closed') && reason.facts.detail === 'expired') return endings.expired
  log(describe(reason))
  return endings.failed
}
