import { setTimeout as sleep } from 'node:timers/promises'
import { bash, type Reply } from '../../test/rigs/model.ts'
import { createSandbox } from '../../test/rigs/sandbox.ts'
import { until } from '../../test/rigs/until.ts'
import { added, amount, atMost } from '../measure/figures.ts'
import { interleave, sum } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { type Agent, openAgent, type Tally, tallyNodeIn } from '../stage/agent.ts'
import { openDesk } from '../stage/desk.ts'
import { startSite } from '../stage/site.ts'

const CALLS = 10

/** One turn of tool calls that need no permission, from the first call to the last result. */
async function callTools({ terminal, model }: Agent, tally: Tally): Promise<{ eachMs: number; starts: number }> {
  const marks: { at: number; starts: number }[] = []
  const marking =
    (reply: Reply, thinkMs = 0) =>
    async (): Promise<Reply> => {
      await sleep(thinkMs)
      marks.push({ at: performance.now(), starts: (await tally.read()).starts })
      return reply
    }
  // While the model first thinks, the hook for the prompt comes and goes.
  const calls = [marking(bash('pwd'), 300), ...Array.from({ length: CALLS - 1 }, () => bash('pwd'))]
  await terminal.submit(model.script(...calls, marking('Done.')))
  const last = await until('the last tool call', () => marks[1])
  await sleep(200)
  const [first = last] = marks
  return { eachMs: (last.at - first.at) / CALLS, starts: last.starts - first.starts }
}

export const row: Row = {
  title: "what is added to each of the real agent's tool calls",
  needs: ['postgres', 'tmux'],
  async *run(stage) {
    const desk = await openDesk(stage, (await openAccount(await startSite(stage))).phone)
    const tally = await tallyNodeIn(desk)
    const [hooked, bare] = [
      await openAgent(stage, desk, tally.env),
      await openAgent(stage, await stage.own(createSandbox())),
    ]
    const { ours, theirs } = await interleave(
      { rounds: 10 },
      { ours: () => callTools(hooked, tally), theirs: () => callTools(bare, tally) },
    )
    if ((await tally.read()).starts === 0) throw new Error('No hook ran at all, not even for a prompt.')
    yield added(
      'against no hooks',
      ours.map(({ eachMs }) => eachMs),
      theirs.map(({ eachMs }) => eachMs),
      'none',
    )
    yield amount(
      `Node starts in ${ours.length * CALLS} calls`,
      [sum(ours.map(({ starts }) => starts))],
      'starts',
      atMost(0),
    )
  },
}
