// Ten thousand requests, ten on each of a thousand machines, whose links each hold one poll.
import { setTimeout as sleep } from 'node:timers/promises'
import type { LiveProcess } from '../../test/rigs/process.ts'
import { until } from '../../test/rigs/until.ts'
import { descriptorsOf } from '../measure/usage.ts'
import { openAccounts } from './accounts.ts'
import { inRotation, sendersOf } from './events.ts'
import { fire, type Shot } from './load.ts'
import { startScript } from './script.ts'
import type { Site } from './site.ts'
import type { Stage } from './stage.ts'

export const WAITING = 10_000
const [MACHINES_EACH, REQUESTS_EACH] = [10, 10]
export const LINKS = WAITING / REQUESTS_EACH

export type Server = { port: number; pid: number }

/** The connections are opened at an even pace, over this long. */
export type Holding = { port: number; shots: Shot[]; overMs: number }

/** Stores the requests. Resolves to the long poll of each link. */
export async function storeRequests(site: Site): Promise<Shot[]> {
  const accounts = await openAccounts(site, LINKS / MACHINES_EACH, MACHINES_EACH)
  const senders = await sendersOf(accounts)
  const nextSender = inRotation(senders)
  await fire(site.relay.port, LINKS, () => {
    const { batch, event } = nextSender()
    return batch(...Array.from({ length: REQUESTS_EACH }, () => event(undefined, { holdMs: 0 })))
  })
  return senders.map(({ poll }) => poll)
}

/** The holder is a process of its own, so that its work delays no stopwatch. It ends if any wait fails. */
export async function hold(stage: Stage, { port, pid }: Server, shots: Shot[], overMs: number): Promise<LiveProcess> {
  const input = JSON.stringify({ port, shots, overMs } satisfies Holding)
  const holder = await startScript(stage, new URL('holder.ts', import.meta.url), { input })
  await holder.waitFor('holding')
  await until('the server to have every connection', () => descriptorsOf(pid) > shots.length)
  await sleep(1000)
  return holder
}

export function checkStillHolding(holder: LiveProcess): void {
  if (!holder.running) throw new Error(`The waiting connections were lost:\n${holder.output}`)
}
