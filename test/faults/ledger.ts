// What each party says happened during a run, and the comparison of that with what the relay holds at its end.
import type { Decision, EventState } from '#protocol'
import type { Job } from './plan.ts'

/** A machine's word on one job. `queued` is why a notice had to wait, and `told` is a decision that the agent was given. */
export type Report = { label: string; queued?: string; told?: string; failed?: string }

/** A device's word on one answer. Without `confirmed`, it may or may not have reached the relay. */
export type Tap = { label: string; decision: string; confirmed: boolean }

export type Evidence = {
  jobs: Job[]
  reports: Report[]
  taps: Tap[]
  /** The relay's history, as a device opens it. */
  history: { id: string; label: string; state: EventState }[]
  deliveries: { id: string; event: string | null; kind: string; outcome: string }[]
  devices: number
  /** The delivery id in each push that reached a browser. */
  pushed: string[]
}

/** The labels of the jobs that break each promise. */
export type Breaches = Record<'lost' | 'doubled' | 'undecided' | 'wrong' | 'repeated' | 'stale' | 'unpushed', string[]>

export function describeDecision(decision: Decision): string {
  if (decision.kind === 'allow') return `allow ${decision.command}`
  return decision.kind === 'deny' ? `deny ${decision.reason}` : JSON.stringify(decision)
}

/** A link that is killed between telling the agent and its receipt closes the card as not known. */
const LAST_STATES = { notice: ['noted'], request: ['delivered', 'withdrawn'], ignored: ['withdrawn'] }

export function audit({ jobs, reports, taps, history, deliveries, devices, pushed }: Evidence): Breaches {
  const breaches: Breaches = { lost: [], doubled: [], undecided: [], wrong: [], repeated: [], stale: [], unpushed: [] }
  const arrived = new Set(pushed)
  for (const { label, kind } of jobs) {
    const its = <Row extends { label: string }>(rows: Row[]): Row[] => rows.filter((row) => row.label === label)
    const stored = its(history)
    const told = its(reports).flatMap((report) => report.told ?? [])
    const confirmed = its(taps).filter((tap) => tap.confirmed)
    const possible = (confirmed.length > 0 ? confirmed : its(taps)).map((tap) => tap.decision)
    const pushes = deliveries.filter(({ event }) => stored.some(({ id }) => id === event))

    const found: Record<keyof Breaches, boolean> = {
      lost: stored.length === 0,
      doubled: stored.length > 1,
      undecided: kind === 'request' && told.length === 0,
      wrong: told.some((decision) => !possible.includes(decision)),
      repeated: told.length > 1 || confirmed.length > 1,
      stale: stored.some(({ state }) => !LAST_STATES[kind].includes(state)),
      unpushed:
        pushes.filter((push) => push.kind === 'event').length !== devices * stored.length ||
        pushes.some(({ id, outcome }) => outcome === 'pending' || (outcome === 'accepted' && !arrived.has(id))),
    }
    for (const name of Object.keys(found) as (keyof Breaches)[]) if (found[name]) breaches[name].push(label)
  }
  return breaches
}
