import { setTimeout as sleep } from 'node:timers/promises'
import { bash, type Reply } from '../../test/rigs/model.ts'
import { createSandbox } from '../../test/rigs/sandbox.ts'
import { until } from '../../test/rigs/until.ts'
import { added, under } from '../measure/figures.ts'
import { interleave } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { type Agent, openAgent } from '../stage/agent.ts'
import { openDesk } from '../stage/desk.ts'
import { startSite } from '../stage/site.ts'

const CALLS = 10

/** The time for each of a turn's tool calls, none of which needs permission. */
async function callTools({ terminal, model }: Agent): Promise<number> {
  const marks: number[] = []
  const marking =
    (reply: Reply, thinkMs = 0) =>
    async (): Promise<Reply> => {
      await sleep(thinkMs)
      marks.push(performance.now())
      return reply
    }
  // While the model first thinks, the hook for the prompt comes and goes.
  const calls = [marking(bash('pwd'), 300), ...Array.from({ length: CALLS - 1 }, () => bash('pwd'))]
  await terminal.submit(model.script(...calls, marking('Done.')))
  const last = await until('the last tool call', () => marks[1])
  await sleep(200)
  return (last - (marks[0] as number)) / CALLS
}

export const row: Row = {
  title: "what is added to each of the real agent's tool calls",
  needs: ['postgres', 'tmux'],
  async *run(stage) {
    const { phone } = await openAccount(await startSite(stage))
    const [bare, hooks, mod] = [
      await openAgent(stage, await stage.own(createSandbox())),
      await openAgent(stage, await openDesk(stage, phone, { mod: false })),
      await openAgent(stage, await openDesk(stage, phone)),
    ]
    const times = await interleave(
      { rounds: 10 },
      { bare: () => callTools(bare), hooks: () => callTools(hooks), mod: () => callTools(mod) },
    )
    yield added('without the mod', times.hooks, times.bare, 'none')
    yield added('with the mod', times.mod, times.bare, under(8))
  },
}
