// The fault run: machines send, devices answer, one fault after another strikes, and then the books are checked.
import { setMaxListeners } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Decision, isOpen } from '#protocol'
import { storedBy } from '../rigs/backup.ts'
import { createSandbox } from '../rigs/sandbox.ts'
import { until } from '../rigs/until.ts'
import { audit, type Breaches, type Evidence, type Report, type Tap } from './ledger.ts'
import { startWorker, type Worker } from './machines.ts'
import { answerEverything, readWholeHistory } from './phones.ts'
import { planRounds } from './plan.ts'
import { type Setup, type Stage, setStage } from './stage.ts'

type Tally = Record<string, number>
type OnFault = (fault: string, number: number, of: number) => void

export type Outcome = {
  breaches: Breaches
  /** What a client gave up on. */
  failures: Report[]
  faults: Tally
  /** How many jobs of each kind, and how many notices went by way of the queue. */
  events: Tally
  pushes: Tally
  /** A push is sent at least once: a relay that dies between sending and recording sends it again. */
  pushedTwice: number
}

/** So that no machine's burst is used up. */
const EVENTS_PER_MACHINE = 350
/** The next round waits for the backlog to be under this, which keeps each machine within its queue and its requests. */
const BACKLOG = 60
/** A push that a killed relay had claimed is due again after 30 s, and may then meet a further fault. */
const SETTLE_SECONDS = 240

/** `onFault` is told of each fault as its round begins. */
export async function runFaults(setup: Setup, seed: number, events: number, onFault?: OnFault): Promise<Outcome> {
  const parts: { stop(): Promise<void> }[] = []
  const keep = <T extends (typeof parts)[number]>(part: T): T => {
    parts.unshift(part)
    return part
  }
  try {
    const stage = await setStage(setup, keep)
    const workers: Worker[] = []
    while (workers.length < Math.max(2, events / EVENTS_PER_MACHINE)) {
      workers.push(await startWorker(keep(await createSandbox()), stage.devices[0]))
    }
    const [taps, done] = [[] as Tap[], new AbortController()]
    setMaxListeners(0, done.signal)
    keep({ stop: async () => done.abort() })
    const answering = stage.devices.map((device, index) =>
      answerEverything(device, (label) => decisionOf(index, label), taps, done.signal),
    )
    return (await Promise.race([...answering, play(stage, workers, taps, { seed, events, onFault })])) as Outcome
  } finally {
    for (const part of parts) await part.stop()
  }
}

/** The two devices always disagree, and each decision names its request. */
function decisionOf(device: number, label: string): Decision {
  return device === 0 ? { kind: 'allow', command: `edited ${label}` } : { kind: 'deny', reason: `not ${label}` }
}

async function play(
  stage: Stage,
  workers: Worker[],
  taps: Tap[],
  run: { seed: number; events: number; onFault: OnFault | undefined },
): Promise<Outcome> {
  const { seed, events, onFault } = run
  const faults: Stage['faults'] = { ...stage.faults, 'link killed': async (target) => workers[target]?.killLink() }
  const rounds = planRounds(seed, events, workers.length, Object.keys(faults))
  const jobs: Evidence['jobs'] = []
  const reports = (): Report[] => workers.flatMap((worker) => worker.reports())
  function unfinished(): string[] {
    const isLast = ({ label, told, failed }: Report): boolean => Boolean(told || failed) || !label.startsWith('request')
    const finished = new Set(reports().flatMap((report) => (isLast(report) ? report.label : [])))
    return jobs.map(({ label }) => label).filter((label) => !finished.has(label))
  }
  const backlogUnder = (most: number): Promise<unknown> =>
    until(
      () => `these to finish: ${unfinished()}`,
      () => workers.reduce((sum, worker) => sum + worker.owed(), unfinished().length) < most,
      SETTLE_SECONDS * 1000,
    )

  for (const [index, round] of rounds.entries()) {
    await backlogUnder(BACKLOG)
    onFault?.(round.fault, index + 1, rounds.length)
    jobs.push(...round.jobs)
    await Promise.all([
      ...round.jobs.map((job) => sleep(job.atMs).then(() => workers[job.machine]?.start(job))),
      sleep(round.atMs).then(() => faults[round.fault]?.(round.target)),
    ])
  }
  await backlogUnder(1)
  const stored = (): Promise<Evidence['history']> => readWholeHistory(stage.devices[0])
  const patiently = (what: string, check: () => Promise<boolean>): Promise<unknown> =>
    // What is still missing after that is a breach, which the audit names.
    until(what, async () => (await check()) || sleep(500, false), SETTLE_SECONDS * 1000).catch(() => {})
  await patiently('the requests that nobody answers to arrive', async () => {
    const labels = new Set((await stored()).map(({ label }) => label))
    return jobs.every(({ kind, label }) => kind !== 'ignored' || labels.has(label))
  })
  await Promise.all(workers.map((worker) => worker.finish()))
  await patiently('every card to close', async () => !(await stored()).some(({ state }) => isOpen(state)))

  const deliveries = await settledDeliveries(stage)
  const { devices, pushed } = stage
  const history = await readWholeHistory(devices[0])
  const queued = reports().flatMap((report) => report.queued ?? [])
  return {
    breaches: audit({ jobs, reports: reports(), taps, history, deliveries, devices: devices.length, pushed }),
    failures: reports().filter(({ failed }) => failed),
    faults: tally(rounds.map(({ fault }) => fault)),
    events: { ...tally(jobs.map(({ kind }) => kind)), queued: queued.length },
    pushes: tally(deliveries.map(({ outcome }) => outcome)),
    pushedTwice: pushed.length - new Set(pushed).size,
  }
}

/** Once none is pending, or as they are when the time is up. */
async function settledDeliveries({ relays: [relay] }: Stage): Promise<Evidence['deliveries']> {
  for (let seconds = 0; ; seconds += 3) {
    // A push that is accepted just after its request closed leaves a reminder, to be dropped when it falls due.
    const due = (await storedBy(relay)).deliveries?.filter(({ kind, attempts }) => kind !== 'reminder' || attempts)
    const deliveries = due as Evidence['deliveries']
    if (seconds >= SETTLE_SECONDS || deliveries.every(({ outcome }) => outcome !== 'pending')) return deliveries
    await sleep(3000)
  }
}

function tally(words: string[]): Tally {
  const counts: Tally = {}
  for (const word of words.toSorted()) counts[word] = (counts[word] ?? 0) + 1
  return counts
}
