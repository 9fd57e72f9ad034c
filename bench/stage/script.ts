import { fileURLToPath } from 'node:url'
import type { LiveProcess } from '../../test/rigs/process.ts'
import { createSandbox, type RunOptions } from '../../test/rigs/sandbox.ts'
import type { Stage } from './stage.ts'

/** Runs one of the benchmark's own scripts in a process of its own. */
export async function startScript(stage: Stage, script: URL, options?: RunOptions): Promise<LiveProcess> {
  const sandbox = await stage.own(createSandbox())
  return sandbox.start(process.execPath, [...process.execArgv, fileURLToPath(script)], options)
}
