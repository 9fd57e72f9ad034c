import { setTimeout as sleep } from 'node:timers/promises'
import { linkOf } from '../../test/rigs/machine.ts'
import { offspringOf } from '../../test/rigs/offspring.ts'
import { createSandbox, type Sandbox } from '../../test/rigs/sandbox.ts'
import { until } from '../../test/rigs/until.ts'
import { hasHapi, startHub, withoutHapi } from '../baselines/hapi.ts'
import { amount, atMost, ratio, under } from '../measure/figures.ts'
import { median, repeat, sum } from '../measure/statistics.ts'
import { cpuMeter, proportionalMb } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { openAgent } from '../stage/agent.ts'
import { openDesk } from '../stage/desk.ts'
import { startSite } from '../stage/site.ts'
import type { Stage } from '../stage/stage.ts'

const CONVERSATIONS = 10
/** Time for the agents to finish starting and to collect their garbage, and then the time that is measured. */
const [SETTLE_MS, WATCH_MS] = [30_000, 30_000]

/** Resolves to the agents' processes, each idle after one turn. */
function openIdleAgents(stage: Stage, sandbox: Sandbox): Promise<number[]> {
  return repeat(CONVERSATIONS, async () => {
    const { terminal, model } = await openAgent(stage, sandbox)
    await terminal.submit(model.script('Ready.'))
    await terminal.waitFor('Ready.')
    return terminal.pid
  })
}

async function openHapi(stage: Stage): Promise<Sandbox> {
  const hub = await startHub(stage)
  const sandbox = await hub.openSandbox(stage)
  await openIdleAgents(stage, sandbox)
  await until("HAPI's sessions", async () => (await hub.sessions()).length === CONVERSATIONS)
  return sandbox
}

/** Every process on that machine. The relay and HAPI's hub are elsewhere. */
const totalMb = ({ dir }: Sandbox): number => sum(offspringOf([], dir).map(proportionalMb))

export const row: Row = {
  title: `what ${CONVERSATIONS} idle conversations of the real agent cost a machine`,
  needs: ['postgres', 'tmux', 'curl'],
  async *run(stage) {
    const { phone } = await openAccount(await startSite(stage))
    const plain = await stage.own(createSandbox())
    const bare = await openIdleAgents(stage, plain)
    const cases = []
    for (const mod of [false, true]) {
      const desk = await openDesk(stage, phone, { mod })
      const agents = await openIdleAgents(stage, desk)
      cases.push({ name: mod ? 'with the mod' : 'without the mod', desk, agents, link: linkOf(desk) as number })
    }
    const hapi = hasHapi ? await openHapi(stage) : undefined
    await sleep(SETTLE_MS)
    const meters = cases.map(({ link }) => cpuMeter(link))
    await sleep(WATCH_MS)
    const bareMb = median(bare.map(proportionalMb))
    for (const [index, { name, agents, link }] of cases.entries()) {
      const share = ((meters[index] as () => number)() * 100) / WATCH_MS
      yield amount(`the link's memory, ${name}`, [proportionalMb(link)], 'MB', under(60))
      yield amount('its CPU', [share], '% of a core', under(0.5))
      const extra = agents.map((agent) => proportionalMb(agent) - bareMb)
      yield amount(`added to each agent's ${Math.round(bareMb)} MB`, extra, 'MB')
    }
    const added = (sandbox: Sandbox): number[] => [totalMb(sandbox) - totalMb(plain)]
    const ours = cases.slice(-1).flatMap(({ desk }) => added(desk))
    yield amount('all that is added, with the mod', ours, 'MB')
    yield hapi ? ratio('against all that HAPI adds', ours, added(hapi), 'MB', atMost(0.5)) : withoutHapi
  },
}
