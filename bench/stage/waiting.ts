// Ten thousand requests, each with its machine waiting on a connection of its own.
import { setTimeout as sleep } from 'node:timers/promises'
import { API_ROOT, limits, randomId } from '#protocol'
import type { LiveProcess } from '../../test/rigs/process.ts'
import { until } from '../../test/rigs/until.ts'
import { descriptorsOf } from '../measure/usage.ts'
import { openAccounts } from './accounts.ts'
import { inRotation, senderOf } from './events.ts'
import { fire, type Shot } from './load.ts'
import { startScript } from './script.ts'
import type { Site } from './site.ts'
import type { Stage } from './stage.ts'

export const WAITING = 10_000

export type Server = { port: number; pid: number }

/** The connections are opened at an even pace, over this long. */
export type Holding = { port: number; shots: Shot[]; overMs: number }

/** Stores the requests. Resolves to the long poll for each. */
export async function storeRequests(site: Site): Promise<Shot[]> {
  const accounts = await openAccounts(site, WAITING / limits.waitingPerMachine, 1)
  const nextSender = inRotation(
    await Promise.all(accounts.flatMap(({ machines }) => machines.map((one) => senderOf(one)))),
  )
  const polls: Shot[] = []
  await fire(site.relay.port, WAITING, () => {
    const [{ put, headers, seq }, id] = [nextSender(), randomId()]
    polls.push({ method: 'POST', path: `${API_ROOT}/events/${id}/wait`, headers, body: JSON.stringify({ seq }) })
    return put(id, { holdMs: 0 })
  })
  return polls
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
