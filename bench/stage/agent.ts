// The real Claude Code in a terminal, on the mock model.
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { type ClaudeTerminal, claudeIn } from '../../test/rigs/claude.ts'
import { type Model, startModel } from '../../test/rigs/model.ts'
import type { Sandbox } from '../../test/rigs/sandbox.ts'
import { sum } from '../measure/statistics.ts'
import type { Stage } from './stage.ts'

export type Agent = { terminal: ClaudeTerminal; model: Model }

export async function openAgent(stage: Stage, sandbox: Sandbox, env?: Record<string, string>): Promise<Agent> {
  const model = await stage.own(startModel())
  return { model, terminal: await claudeIn(sandbox, model).open({ env }) }
}

export type Tally = { env: Record<string, string>; read(): Promise<{ starts: number; exits: number; cpuMs: number }> }

/** Under `env`, every Node process notes its start, and the CPU time that it has used when it exits. */
export async function tallyNodeIn(sandbox: Sandbox): Promise<Tally> {
  const [script, file] = [join(sandbox.dir, 'tally.cjs'), join(sandbox.dir, 'tally')]
  await writeFile(file, '')
  await writeFile(
    script,
    `const note = (line) => require('node:fs').appendFileSync(${JSON.stringify(file)}, line + '\\n')
    note('start')
    process.on('exit', () => note(process.cpuUsage().user + process.cpuUsage().system))`,
  )
  return {
    env: { NODE_OPTIONS: `--require ${script}` },
    async read() {
      const text = await readFile(file, 'utf8')
      const used = (text.match(/\d+/g) ?? []).map((microseconds) => Number(microseconds) / 1000)
      return { starts: text.match(/start/g)?.length ?? 0, exits: used.length, cpuMs: sum(used) }
    },
  }
}
