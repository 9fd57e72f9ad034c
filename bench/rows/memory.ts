import { setTimeout as sleep } from 'node:timers/promises'
import { startNtfy } from '../baselines/ntfy.ts'
import { amount, atMost, ratio, under } from '../measure/figures.ts'
import { interleave } from '../measure/statistics.ts'
import { residentMb } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import type { Shot } from '../stage/load.ts'
import { startEmbeddedSite, startSite } from '../stage/site.ts'
import type { Stage } from '../stage/stage.ts'
import { checkStillHolding, hold, storeRequests, WAITING } from '../stage/waiting.ts'

type Server = { port: number; pid: number; stop(): Promise<void> }

/** From a fresh start to all of them waiting. No garbage is collected for the occasion, on either side. */
async function growth(stage: Stage, server: Server, shots: Shot[]): Promise<{ idleMb: number; eachKb: number }> {
  await sleep(500)
  const idleMb = residentMb(server.pid)
  const holder = await hold(stage, { port: server.port, shots, overMs: 5000 })
  const eachKb = ((residentMb(server.pid) - idleMb) * 1000) / shots.length
  checkStillHolding(holder)
  await holder.kill()
  await server.stop()
  return { idleMb, eachKb }
}

export const row: Row = {
  title: 'resident memory, idle and with 10,000 requests waiting',
  needs: ['postgres', 'ntfy'],
  async *run(stage) {
    const embedded = await startEmbeddedSite(stage)
    const site = await startSite(stage)
    const polls = await storeRequests(site)
    const subscriptions = Array.from({ length: WAITING }, (_, topic) => ({
      method: 'GET',
      path: `/topic${topic}/json`,
    }))
    const { ours, theirs } = await interleave(
      { rounds: 3, warmUp: 0 },
      {
        ours: async () => growth(stage, await site.addReplica(), polls),
        theirs: async () => growth(stage, await stage.own(startNtfy()), subscriptions),
      },
    )
    const [each, ntfyEach] = [ours.map(({ eachKb }) => eachKb), theirs.map(({ eachKb }) => eachKb)]
    yield ratio("for each, against ntfy's for a subscriber", each, ntfyEach, 'KB', atMost(0.5))
    yield amount(
      'idle, on Postgres',
      ours.map(({ idleMb }) => idleMb),
      'MB',
      under(100),
    )
    yield amount('idle, on the embedded database', [residentMb(embedded.relay.pid)], 'MB', under(200))
  },
}
