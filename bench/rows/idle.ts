import { setTimeout as sleep } from 'node:timers/promises'
import { limits } from '#protocol'
import { amount } from '../measure/figures.ts'
import { cpuMeter } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import { type Network, startNetwork } from '../stage/network.ts'
import { type PostgresSite, startSite } from '../stage/site.ts'
import type { Stage } from '../stage/stage.ts'
import { checkStillHolding, hold, storeRequests } from '../stage/waiting.ts'

/** Each long poll has one turn in this time, and its lease is renewed once. */
const WATCH_MS = limits.pollMs

/** Restarts the relay behind a proxy that counts what it says to Postgres. */
async function overhear(stage: Stage, site: PostgresSite): Promise<Network> {
  const url = new URL(site.url)
  const network = await stage.own(startNetwork(Number(url.port)))
  url.port = String(network.port)
  await site.relay.restart({ DATABASE_URL: url.href })
  return network
}

export const row: Row = {
  title: 'what a relay does while nothing happens',
  needs: ['postgres'],
  async *run(stage) {
    const [empty, full] = [await startSite(stage), await startSite(stage)]
    const shots = await storeRequests(full)
    const cases = [
      { name: 'none waiting', site: empty, network: await overhear(stage, empty) },
      { name: '10,000 waiting on 1,000 links', site: full, network: await overhear(stage, full) },
    ]
    const holder = await hold(stage, full.relay, shots, 8000)
    const watched = cases.map((one) => ({
      ...one,
      before: one.network.sent,
      cpu: cpuMeter(one.site.relay.pid, one.site.postgresPid),
    }))
    await sleep(WATCH_MS)
    checkStillHolding(holder)
    for (const { name, network, before, cpu } of watched) {
      yield amount(`packets to Postgres, ${name}`, [((network.sent - before) * 1000) / WATCH_MS], 'a second')
      yield amount(`CPU with Postgres, ${name}`, [(cpu() * 100) / WATCH_MS], '% of a core')
    }
  },
}
