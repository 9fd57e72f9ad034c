// The real Claude Code in a terminal, on the mock model.
import { type ClaudeTerminal, claudeIn } from '../../test/rigs/claude.ts'
import { type Model, startModel } from '../../test/rigs/model.ts'
import type { Sandbox } from '../../test/rigs/sandbox.ts'
import type { Stage } from './stage.ts'

export type Agent = { terminal: ClaudeTerminal; model: Model }

export async function openAgent(stage: Stage, sandbox: Sandbox): Promise<Agent> {
  const model = await stage.own(startModel())
  return { model, terminal: await claudeIn(sandbox, model).open() }
}
