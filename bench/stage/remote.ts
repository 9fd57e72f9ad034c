// A conversation whose transcript and project the row writes, and a phone that instructs its link.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { type Connection, type Order, openRemote, type Remote, type ResultOf } from '#protocol'
import { linkOf, type PairOptions, startHook, waitForStatus } from '../../test/rigs/machine.ts'
import { payload } from '../../test/rigs/payloads.ts'
import { type Desk, openDesk } from './desk.ts'
import type { Stage } from './stage.ts'

export type Remoted = {
  desk: Desk
  transcript: string
  machine: string
  conversation: string
  /** The link's process. */
  pid: number
  remote: Remote
  /** Throws unless the link takes it. */
  ask<O extends Order>(order: O): Promise<ResultOf<O['kind']>>
}

export async function openRemoted(stage: Stage, phone: Connection, options?: PairOptions): Promise<Remoted> {
  const desk = await openDesk(stage, phone, options)
  const transcript = join(desk.dir, 'transcript.jsonl')
  const start = payload('SessionStart.startup', {
    session_id: randomUUID(),
    transcript_path: transcript,
    cwd: desk.project,
  })
  await startHook(desk, start).exited
  const { machine, link, conversation } = await waitForStatus(phone, ({ isOnline }) => isOnline)
  const remote = openRemote(phone, machine, link)
  const ask: Remoted['ask'] = async (order) => {
    const outcome = await remote.instruct(order, { conversation, timeoutMs: 60_000 })
    if (outcome.state !== 'taken') throw new Error(`The link did not take ${order.kind}: ${JSON.stringify(outcome)}`)
    return outcome.result
  }
  // An app that shows the conversation has its ticket already.
  await ask({ kind: 'folders' })
  return { desk, transcript, machine, conversation, pid: linkOf(desk) as number, remote, ask }
}

/** How long the work takes in each of that many rounds. */
export async function timed(rounds: number, work: (round: number) => Promise<unknown>): Promise<number[]> {
  const times: number[] = []
  for (let round = 0; round < rounds; round++) {
    const started = performance.now()
    await work(round)
    times.push(performance.now() - started)
  }
  return times
}
