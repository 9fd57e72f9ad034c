import { spawnSync } from 'node:child_process'
import { resolve } from 'node:path'
import { readScene } from '../../agents/claude/recipes.ts'
import { readText } from '../../system/files.ts'
import { CHILD_MS } from './deadlines.ts'
import type { RunRecipe } from './recipe.ts'
import { words } from './words.ts'

/** A missing file or a failed command is reported in its place, and the other parts still reach the agent. */
export const run: RunRecipe = async (json, { text = [], file = [], command = [] }) => {
  const { root } = readScene(json).origin
  const parts = [
    ...text,
    ...file.map((path) => `${path}:\n${readText(resolve(root, path)) ?? words.fileIsGone}`),
    ...command.map((line) => `$ ${line}\n${outputOf(line, root, CHILD_MS / command.length)}`),
  ]
  // The heading also keeps a file of JSON from being taken for instructions to the agent's hook runner.
  return { stdout: `${[words.reminder, ...parts].map((part) => part.trimEnd()).join('\n\n')}\n` }
}

function outputOf(line: string, cwd: string, timeout: number): string {
  const { stdout, stderr, status, error } = spawnSync(line, {
    shell: true,
    cwd,
    encoding: 'utf8',
    timeout: Math.floor(timeout),
    killSignal: 'SIGKILL',
  })
  if (status === 0) return stdout
  return `${stdout ?? ''}${stderr ?? ''}${words.commandFailed(line, error?.message ?? String(status))}`
}
