import { type Connection, sendAnswer } from '#protocol'
import { linkOf, waitForCard } from '../../test/rigs/machine.ts'
import { bash } from '../../test/rigs/model.ts'
import { createSandbox, type Sandbox } from '../../test/rigs/sandbox.ts'
import { added, amount, atMost } from '../measure/figures.ts'
import { interleave } from '../measure/statistics.ts'
import { cpuMs } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { openAgent } from '../stage/agent.ts'
import { openDesk } from '../stage/desk.ts'
import { startSite } from '../stage/site.ts'
import { createStage } from '../stage/stage.ts'

const [TURNS, CALLS] = [5, 10]

type Spent = { totalMs: number; linkMs: number }

/** From the agent's start, with all that it has started. Without a phone, the terminal answers. */
async function converse(sandbox: Sandbox, phone?: Connection): Promise<Spent> {
  const stage = createStage()
  const { terminal, model } = await openAgent(stage, sandbox)
  for (let turn = 1; turn <= TURNS; turn++) {
    const [command, farewell] = [`touch file${turn}`, `Turn ${turn} is done.`]
    await terminal.submit(
      model.script(...Array.from({ length: CALLS - 1 }, () => bash('pwd')), bash(command), farewell),
    )
    await terminal.waitFor('Do you want to proceed')
    if (phone) {
      await sendAnswer(phone, await waitForCard(phone, ({ preview }) => preview.text === command), { kind: 'allow' })
      await waitForCard(phone, ({ preview }) => preview.text === farewell)
    } else await terminal.answer('Enter')
    await terminal.waitFor(farewell)
  }
  const linkMs = phone ? cpuMs(linkOf(sandbox) as number) : 0
  const totalMs = cpuMs(terminal.pid) + linkMs
  await Promise.all([sandbox.stop(), stage.stop()])
  return { totalMs, linkMs }
}

export const row: Row = {
  title: `the CPU time that is added to ${TURNS} turns of ${CALLS} tool calls, one in each allowed from the phone`,
  needs: ['postgres', 'tmux', 'curl'],
  async *run(stage) {
    const site = await startSite(stage)
    const withNodbell = (mod: boolean) => async (): Promise<Spent> => {
      const { phone } = await openAccount(site)
      return converse(await openDesk(stage, phone, { mod }), phone)
    }
    const spent = await interleave(
      { rounds: 5, warmUp: 0 },
      {
        bare: async () => converse(await stage.own(createSandbox())),
        hooks: withNodbell(false),
        mod: withNodbell(true),
      },
    )
    const of = (name: keyof typeof spent, part: keyof Spent): number[] => spent[name].map((round) => round[part])
    yield added('without the mod', of('hooks', 'totalMs'), of('bare', 'totalMs'), atMost(400))
    yield amount('of which the link', of('hooks', 'linkMs'), 'ms')
    yield added('with the mod', of('mod', 'totalMs'), of('bare', 'totalMs'), atMost(750))
    yield amount('of which the link', of('mod', 'linkMs'), 'ms')
  },
}
