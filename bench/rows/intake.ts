import { performance } from 'node:perf_hooks'
import { randomId } from '#protocol'
import { startNtfy } from '../baselines/ntfy.ts'
import { amount, atLeast, ratio } from '../measure/figures.ts'
import { interleave, time } from '../measure/statistics.ts'
import { cpuMeter } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import { openAccounts } from '../stage/accounts.ts'
import { inRotation, notice, sendersOf } from '../stage/events.ts'
import { fire, type Shot } from '../stage/load.ts'
import { startSite } from '../stage/site.ts'

/** Enough machines that none reaches its limit, which stays in force. */
const [ACCOUNTS, MACHINES_EACH, TOPICS] = [200, 5, 5000]
/** What a link has gathered while its last call was under way, when several of its conversations are busy. */
const GATHERED = 5

type Round = { perSecond: number; serverUs: number; generatorShare: number }

async function measure(port: number, pids: number[], calls: number, next: () => Shot, each = 1): Promise<Round> {
  const count = calls * each
  const [server, before] = [cpuMeter(...pids), performance.eventLoopUtilization()]
  const ms = await time(() => fire(port, calls, next))
  const generatorShare = performance.eventLoopUtilization(before).utilization * 100
  return { perSecond: (count * 1000) / ms, serverUs: (server() * 1000) / count, generatorShare }
}

export const row: Row = {
  title: 'events accepted and on disk, over 64 connections, against ntfy',
  needs: ['postgres', 'ntfy'],
  async *run(stage) {
    const [site, ntfy] = [await startSite(stage), await stage.own(startNtfy())]
    const nextSender = inRotation(await sendersOf(await openAccounts(site, ACCOUNTS, MACHINES_EACH), notice))
    const conversations = Array.from({ length: GATHERED }, () => randomId())
    function single(): Shot {
      const { batch, event } = nextSender()
      return batch(event())
    }
    /** Each event with the new status of its conversation. */
    function withStatuses(count: number): Shot {
      const { batch, event, status } = nextSender()
      return batch(...conversations.slice(0, count).flatMap((id) => [event(), status(id)]))
    }
    const relay = [site.relay.port, [site.relay.pid, site.postgresPid]] as [number, number[]]
    const nextTopic = inRotation(Array.from({ length: TOPICS }, (_, topic) => `/topic${topic}`))
    // ntfy gets what a hook would send it: the text alone, a fraction of a sealed event.
    const body = 'The tests pass, and the branch is ready for review. '.repeat(4)

    const { ntfy: theirs, ...ours } = await interleave(
      { rounds: 5 },
      {
        'single events': () => measure(...relay, 10_000, single),
        'as links send: an event and a status': () => measure(...relay, 6000, () => withStatuses(1)),
        'as busy links send: five of each': () => measure(...relay, 2000, () => withStatuses(GATHERED), GATHERED),
        ntfy: () => measure(ntfy.port, [ntfy.pid], TOPICS, () => ({ method: 'POST', path: nextTopic(), body })),
      },
    )
    const of = (rounds: Round[], key: keyof Round): number[] => rounds.map((round) => round[key])
    for (const [name, rounds] of Object.entries(ours)) {
      yield ratio(name, of(rounds, 'perSecond'), of(theirs, 'perSecond'), 'events a second', atLeast(1))
      yield ratio('  CPU for each event, with Postgres', of(rounds, 'serverUs'), of(theirs, 'serverUs'), 'µs')
      yield amount('  the load generator was busy for', of(rounds, 'generatorShare'), '% of the time')
    }
  },
}
