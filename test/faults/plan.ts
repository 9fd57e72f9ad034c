// What a seed decides: which events are sent when, and which fault strikes among them.
import { createHash } from 'node:crypto'

/** Nobody answers an `ignored` request, so it must end without a decision. */
export type JobKind = 'notice' | 'request' | 'ignored'

export type Job = {
  /** Its kind and its number. It is the event's text, and part of any answer to it. */
  label: string
  kind: JobKind
  machine: number
  atMs: number
}

/** `target` picks the replica or the device that the fault strikes. */
export type Round<Fault> = { jobs: Job[]; fault: Fault; atMs: number; target: number }

const ROUND_MS = 800
/** The kinds, in the shares that they have. */
const MIX: JobKind[] = [...Array(4).fill('notice'), ...Array(5).fill('request'), 'ignored']

/** Every fault strikes once before any strikes again. */
export function planRounds<Fault>(seed: number, events: number, machines: number, faults: Fault[]): Round<Fault>[] {
  let draws = 0
  const below = (limit: number): number =>
    createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % limit
  function dealer<Card>(cards: Card[]): () => Card {
    const deck: Card[] = []
    return () => {
      if (deck.length === 0) deck.push(...cards)
      return deck.splice(below(deck.length), 1)[0] as Card
    }
  }

  const [nextFault, nextMix] = [dealer(faults), dealer(MIX)]
  const rounds = Array.from(
    { length: Math.max(faults.length, Math.ceil(events / 20)) },
    (): Round<Fault> => ({ jobs: [], fault: nextFault(), atMs: below(ROUND_MS), target: below(2) }),
  )
  for (let number = 0; number < events; number++) {
    const kind = nextMix()
    const job = { label: `${kind}-${number}`, kind, machine: below(machines), atMs: below(ROUND_MS) }
    rounds[number % rounds.length]?.jobs.push(job)
  }
  return rounds
}
