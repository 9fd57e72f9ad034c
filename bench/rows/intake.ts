import { performance } from 'node:perf_hooks'
import { startNtfy } from '../baselines/ntfy.ts'
import { amount, atLeast, ratio } from '../measure/figures.ts'
import { interleave, time } from '../measure/statistics.ts'
import { cpuMeter } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import { openAccounts } from '../stage/accounts.ts'
import { inRotation, notice, senderOf } from '../stage/events.ts'
import { fire, type Shot } from '../stage/load.ts'
import { startSite } from '../stage/site.ts'

/** Enough machines that none reaches its limit, which stays in force. */
const [ACCOUNTS, MACHINES_EACH, TOPICS] = [200, 3, 5000]

type Round = { perSecond: number; serverUs: number; generatorShare: number }

async function measure(port: number, pids: number[], count: number, next: () => Shot): Promise<Round> {
  const [server, before] = [cpuMeter(...pids), performance.eventLoopUtilization()]
  const ms = await time(() => fire(port, count, next))
  const generatorShare = performance.eventLoopUtilization(before).utilization * 100
  return { perSecond: (count * 1000) / ms, serverUs: (server() * 1000) / count, generatorShare }
}

export const row: Row = {
  title: 'events accepted and on disk, over 64 connections',
  needs: ['postgres', 'ntfy'],
  async *run(stage) {
    const [site, ntfy] = [await startSite(stage), await stage.own(startNtfy())]
    const machines = (await openAccounts(site, ACCOUNTS, MACHINES_EACH)).flatMap((account) => account.machines)
    const nextSender = inRotation(await Promise.all(machines.map((machine) => senderOf(machine, notice))))
    const nextTopic = inRotation(Array.from({ length: TOPICS }, (_, topic) => `/topic${topic}`))
    // ntfy gets what a hook would send it: the text alone, a fraction of a sealed event.
    const body = 'The tests pass, and the branch is ready for review. '.repeat(4)

    const { ours, theirs } = await interleave(
      { rounds: 7 },
      {
        ours: () => measure(site.relay.port, [site.relay.pid, site.postgresPid], 14_000, () => nextSender().put()),
        theirs: () => measure(ntfy.port, [ntfy.pid], TOPICS, () => ({ method: 'POST', path: nextTopic(), body })),
      },
    )
    const both = (key: keyof Round): [number[], number[]] => [
      ours.map((round) => round[key]),
      theirs.map((round) => round[key]),
    ]
    yield ratio('against ntfy', ...both('perSecond'), 'a second', atLeast(3))
    yield ratio('CPU for each, with Postgres', ...both('serverUs'), 'µs')
    yield amount('the load generator was busy for', both('generatorShare')[0], '% of the time')
  },
}
