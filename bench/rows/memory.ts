import { setTimeout as sleep } from 'node:timers/promises'
import { limits } from '#protocol'
import { until } from '../../test/rigs/until.ts'
import { startNtfy } from '../baselines/ntfy.ts'
import { amount, atMost, ratio, under } from '../measure/figures.ts'
import { repeat } from '../measure/statistics.ts'
import { residentMb } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import type { Shot } from '../stage/load.ts'
import { startEmbeddedSite, startSite } from '../stage/site.ts'
import type { Stage } from '../stage/stage.ts'
import { checkStillHolding, hold, type Server, storeRequests, WAITING } from '../stage/waiting.ts'

const OPENING_MS = 10_000

/**
 * What each waiting request or subscriber adds to a fresh server, a reading a second. The readings are taken while every poll ends and
 * begins again, so they include the garbage of that, and none is collected for the occasion.
 */
async function kilobytesEach(stage: Stage, server: Server, shots: Shot[]): Promise<number[]> {
  const idleMb = residentMb(server.pid)
  const holder = await hold(stage, server, shots, OPENING_MS)
  await sleep(limits.pollMs - OPENING_MS)
  const readings = await repeat(OPENING_MS / 1000 + 5, async () => {
    await sleep(1000)
    return ((residentMb(server.pid) - idleMb) * 1000) / WAITING
  })
  checkStillHolding(holder)
  return readings
}

export const row: Row = {
  title: 'resident memory, idle and with 10,000 requests waiting, 10 on each machine',
  needs: ['postgres', 'ntfy'],
  async *run(stage) {
    const [embedded, site] = [await startEmbeddedSite(stage), await startSite(stage)]
    const polls = await storeRequests(site)
    await until('the outbox to empty', async () => !(await site.sql`select from deliveries where due_at > 0`).count)
    await site.relay.stop()
    const [relay, ntfy] = [await site.addReplica(), await stage.own(startNtfy())]
    yield amount('idle, on Postgres', [residentMb(relay.pid)], 'MB', under(100))

    const subscriptions = Array.from({ length: WAITING }, (_, topic) => ({
      method: 'GET',
      path: `/topic${topic}/json`,
    }))
    const [ours, theirs] = await Promise.all([
      kilobytesEach(stage, relay, polls),
      kilobytesEach(stage, ntfy, subscriptions),
    ])
    yield ratio("for each, against ntfy's for a subscriber", ours, theirs, 'KB', atMost(0.25))
    yield amount('idle, on the embedded database', [residentMb(embedded.relay.pid)], 'MB', under(200))
  },
}
