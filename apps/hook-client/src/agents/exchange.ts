// Reads the agent's input and writes the output, for every hook and recipe.
import * as v from 'valibot'
import { limits } from '#protocol'
import { readInput } from '../system/input.ts'
import { Problem } from '../system/problem.ts'
import type { Output } from './agent.ts'
import { words } from './words.ts'

/** For invalid input it throws a `Problem` that does not quote the input. */
export function parseHookInput(input: string): unknown {
  const json = v.safeParse(v.pipe(v.string(), v.trim(), v.parseJson()), input)
  if (!json.success) throw new Problem(input.trim() ? words.notJson : words.noInput)
  return json.output
}

/** The JSON on standard input. */
export const hearAgent = async (): Promise<unknown> => parseHookInput(await readInput(limits.hookInputBytes))

/** Returns the exit code, which it has also set. */
export function tellAgent({ stdout, stderr, exitCode = 0 }: Output): number {
  // If the agent has gone, nobody is left to read this.
  if (stdout) process.stdout.on('error', () => {}).write(stdout)
  if (stderr) process.stderr.write(stderr)
  process.exitCode = exitCode
  return exitCode
}
