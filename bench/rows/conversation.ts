import { sendAnswer } from '#protocol'
import { waitForCard } from '../../test/rigs/machine.ts'
import { bash } from '../../test/rigs/model.ts'
import { until } from '../../test/rigs/until.ts'
import { amount } from '../measure/figures.ts'
import { cpuMeter } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { openAgent, tallyNodeIn } from '../stage/agent.ts'
import { openDesk } from '../stage/desk.ts'
import { startSite } from '../stage/site.ts'

const [TURNS, CALLS] = [5, 10]

export const row: Row = {
  title: `the CPU time of ${TURNS} turns of ${CALLS} tool calls, one in each allowed from the phone`,
  needs: ['postgres', 'tmux'],
  async *run(stage) {
    const site = await startSite(stage)
    const { phone } = await openAccount(site)
    const desk = await openDesk(stage, phone)
    const tally = await tallyNodeIn(desk)
    const { terminal, model } = await openAgent(stage, desk, tally.env)
    const agent = cpuMeter(terminal.pid)

    for (let turn = 1; turn <= TURNS; turn++) {
      const [command, farewell] = [`touch file${turn}`, `Turn ${turn} is done.`]
      await terminal.submit(
        model.script(...Array.from({ length: CALLS - 1 }, () => bash('pwd')), bash(command), farewell),
      )
      await sendAnswer(phone, await waitForCard(phone, ({ preview }) => preview.text === command), { kind: 'allow' })
      await waitForCard(phone, ({ preview }) => preview.text === farewell)
    }
    const agentMs = agent()
    await terminal.submit('/exit')
    const { starts, cpuMs } = await until('every hook to exit', async () => {
      const counted = await tally.read()
      return counted.starts > 3 * TURNS && counted.exits === counted.starts && counted
    })
    yield amount(`nodbell, in ${starts} processes`, [cpuMs], 'ms')
    yield amount('the agent with all that it started', [agentMs], 'ms')
  },
}
