import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { quote } from '../../apps/hook-client/src/commands/install/command-line.ts'
import { createSandbox, type Sandbox } from '../../test/rigs/sandbox.ts'
import { until } from '../../test/rigs/until.ts'
import { shellHookIn, startSink } from '../baselines/shell-hook.ts'
import { added } from '../measure/figures.ts'
import { interleave } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { type Agent, openAgent } from '../stage/agent.ts'
import { openDesk } from '../stage/desk.ts'
import { startNetwork } from '../stage/network.ts'
import { startSite } from '../stage/site.ts'
import type { Stage } from '../stage/stage.ts'

/** Long enough for the hooks of one step to be over before the next. */
const SETTLE_MS = 150

/**
 * The time from the model's last word in one turn until the next prompt, typed ahead, reaches the model.
 * Both of a turn's notices fall in between: that it has finished, and that the next has begun.
 */
async function betweenTurns({ terminal, model }: Agent): Promise<number> {
  let [ended, resumed] = [0, 0]
  const next = model.script(() => {
    resumed = performance.now()
    return 'Done.'
  })
  const first = model.script(async () => {
    await terminal.submit(next)
    await sleep(SETTLE_MS)
    ended = performance.now()
    return 'Done.'
  })
  await terminal.submit(first)
  await until('the next turn', () => resumed)
  await sleep(SETTLE_MS)
  return resumed - ended
}

async function withHook(stage: Stage, sandbox: Sandbox, hook: object): Promise<Agent> {
  const entry = [{ hooks: [{ type: 'command', ...hook }] }]
  const settings = { hooks: { Stop: entry, UserPromptSubmit: entry } }
  await writeFile(join(sandbox.claudeConfig, 'settings.json'), JSON.stringify(settings))
  return openAgent(stage, sandbox)
}

async function withShellHook(stage: Stage, url: string): Promise<Agent & { name: string }> {
  const sandbox = await stage.own(createSandbox())
  const { words, name } = await shellHookIn(sandbox)
  return { ...(await withHook(stage, sandbox, { command: [...words, url].map(quote).join(' ') })), name }
}

export const row: Row = {
  title: 'how long the notices between two turns hold up the real agent',
  needs: ['postgres', 'tmux', 'jq', 'curl'],
  async *run(stage) {
    const site = await startSite(stage)
    const { phone } = await openAccount(site)
    const [far, doomed] = [
      await stage.own(startNetwork(site.relay.port, { roundTripMs: 200 })),
      await stage.own(startNetwork(site.relay.port)),
    ]
    const withNodbell = async (origin: string): Promise<Agent> =>
      openAgent(stage, await openDesk(stage, phone, { origin }))
    const sink = await stage.own(startSink())
    const shell = await withShellHook(stage, sink.origin)
    const farSink = await stage.own(startNetwork(sink.port, { roundTripMs: 200 }))
    const turnsOf = (agent: Agent) => (): Promise<number> => betweenTurns(agent)
    const contenders = {
      bare: turnsOf(await openAgent(stage, await stage.own(createSandbox()))),
      near: turnsOf(await withNodbell(site.relay.origin)),
      far: turnsOf(await withNodbell(far.origin)),
      dead: turnsOf(await withNodbell(doomed.origin)),
      floor: turnsOf(
        await withHook(stage, await stage.own(createSandbox()), { command: 'exec node -e 0', async: true }),
      ),
      shell: turnsOf(shell),
      shellFar: turnsOf(await withShellHook(stage, farSink.origin)),
    }
    await doomed.stop()

    const gaps = await interleave({ rounds: 12 }, contenders)
    yield added('nodbell', gaps.near, gaps.bare, 'none')
    yield added('nodbell, the relay 200 ms away', gaps.far, gaps.bare, 'none')
    yield added('nodbell, the relay dead', gaps.dead, gaps.bare, 'none')
    yield added('the floor: node -e 0 in the background', gaps.floor, gaps.bare)
    yield added(shell.name, gaps.shell, gaps.bare)
    yield added('the same, its server 200 ms away', gaps.shellFar, gaps.bare)
  },
}
