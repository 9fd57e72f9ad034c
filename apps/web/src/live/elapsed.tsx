import type { JSX } from 'preact'
import { SECOND } from '#protocol'
import { useSeconds } from '../cards/seconds.ts'
import { duration } from '../language/time.ts'

/** How long something has been running. `since` is by the machine's clock, which may be ahead of this device's. */
export function Elapsed({ since }: { since: number }): JSX.Element {
  const seconds = Math.floor((useSeconds() - since) / SECOND)
  return <span role="timer">{seconds > 0 && duration(seconds * SECOND)}</span>
}
