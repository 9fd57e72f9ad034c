// A ring is held back while the user types at the terminal. That only delays it, and for two minutes at most.
import { limits, SECOND } from '#protocol'
import { type Moment, typingLeftMs } from './moment.ts'

/** An event that has not rung yet. */
export interface Ring {
  id: string
  madeAt: number
  dueAt: number
  /** A notice's ring is called off when the conversation goes on. A request's is called off when the request ends. */
  isNotice: boolean
}

export type RingEffect =
  /** Puts the ring off until `holdMs` from now. */
  | { type: 'hold'; id: string; holdMs: number }
  /** The hold is over. The relay sends the push by itself, so this effect only notifies the desktop. */
  | { type: 'ring'; id: string }

export function newRing(id: string, isNotice: boolean, moment: Moment, leastMs = 0): Ring {
  return { id, isNotice, madeAt: moment.now, dueAt: moment.now + Math.max(leastMs, typingLeftMs(moment)) }
}

export function stepRings(before: Ring[], moment: Moment): { rings: Ring[]; effects: RingEffect[] } {
  const rings: Ring[] = []
  const effects: RingEffect[] = []
  for (const ring of before) {
    const wanted = Math.min(moment.now + typingLeftMs(moment), ring.madeAt + limits.holdMs)
    // The clock begins again when the host restarts.
    if (moment.now < ring.madeAt) effects.push({ type: 'ring', id: ring.id })
    else if (wanted > Math.max(ring.dueAt, moment.now) + SECOND) {
      rings.push({ ...ring, dueAt: wanted })
      effects.push({ type: 'hold', id: ring.id, holdMs: wanted - moment.now })
    } else if (moment.now < ring.dueAt) rings.push(ring)
    else effects.push({ type: 'ring', id: ring.id })
  }
  return { rings, effects }
}
