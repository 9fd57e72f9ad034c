import type { Delivery } from '#protocol'
import { duration } from '../language/time.ts'
import { t } from './health-words.ts'

/** What became of a push, and why or what to do about it. It says "Rang" only if this device reported showing it. */
export function verdictOn({
  outcome,
  cause,
  reason = '',
  createdAt,
  shownAt,
}: Delivery): [title: string, text: string] {
  const { verdicts, causes, refusals } = t
  const heldBy = cause && causes[cause]
  if (shownAt !== undefined) return [verdicts.rang(duration(Math.max(shownAt - createdAt, 0))), heldBy ?? '']
  switch (outcome) {
    case 'muted':
      return [verdicts.silenced, heldBy ?? '']
    case 'pending':
      return reason ? verdicts.retrying : [verdicts.held, heldBy ?? '']
    case 'dropped':
      return [verdicts.dropped, heldBy ?? '']
    case 'refused':
      return [verdicts.refused, /^40[13]\b/.test(reason) ? refusals.key : refusals.other]
    default:
      return verdicts[outcome]
  }
}
