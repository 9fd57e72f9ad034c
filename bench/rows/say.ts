import { setTimeout as sleep } from 'node:timers/promises'
import type { Model } from '../../test/rigs/model.ts'
import { until } from '../../test/rigs/until.ts'
import { type Hub, hasHapi, startHub, withoutHapi } from '../baselines/hapi.ts'
import { amount, atMost, ratio } from '../measure/figures.ts'
import { interleave, median, repeat } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { openAgent } from '../stage/agent.ts'
import { type Site, startSite } from '../stage/site.ts'
import { createStage, type Stage } from '../stage/stage.ts'
import { openSteered } from '../stage/steered.ts'

/** A session has only one first message, so each round starts a new one. */
const ROUNDS = 4
const LATER = 5
/** Time for the agent to finish starting, or to finish its turn. */
const REST_MS = 1500

type Session = { model: Model; send(text: string): Promise<unknown> }
type Times = { first: number; later: number }

async function ours(stage: Stage, site: Site): Promise<Session> {
  const { model, instruct } = await openSteered(stage, (await openAccount(site)).phone)
  return { model, send: (text) => instruct({ kind: 'say', text }) }
}

async function theirs(stage: Stage, hub: Hub): Promise<Session> {
  const earlier = await hub.sessions()
  const { model } = await openAgent(stage, await hub.openSandbox(stage))
  const id = await until('the session', async () => (await hub.sessions()).find((each) => !earlier.includes(each)))
  return { model, send: (text) => hub.send(id, text) }
}

async function timeMessage({ model, send }: Session): Promise<number> {
  await sleep(REST_MS)
  let heardAt: number | undefined
  const text = model.script(() => {
    heardAt ??= performance.now()
    return 'Done.'
  })
  const sentAt = performance.now()
  await send(text)
  return (await until('the model to be told', () => heardAt)) - sentAt
}

export const row: Row = {
  title: 'from Send to the model receiving the message, with the agent idle',
  needs: ['postgres', 'tmux'],
  async *run(stage) {
    async function measure(open: (round: Stage) => Promise<Session>): Promise<Times> {
      const round = await stage.own(createStage())
      const session = await open(round)
      const [first = Number.NaN, ...later] = await repeat(1 + LATER, () => timeMessage(session))
      await round.stop()
      return { first, later: median(later) }
    }
    const [site, hub] = [await startSite(stage), hasHapi ? await startHub(stage) : undefined]
    const times = await interleave(
      { rounds: ROUNDS, warmUp: 0 },
      {
        ours: () => measure((round) => ours(round, site)),
        theirs: async () => hub && measure((round) => theirs(round, hub)),
      },
    )
    for (const [which, what] of [
      ['first', 'the first message'],
      ['later', 'a later one'],
    ] as const) {
      const [own = [], peer = []] = [times.ours, times.theirs].map((all) => all.flatMap((each) => each?.[which] ?? []))
      yield hub ? ratio(`${what}, against HAPI`, own, peer, 'ms', atMost(0.5)) : amount(what, own, 'ms')
    }
    if (!hub) yield withoutHapi
  },
}
