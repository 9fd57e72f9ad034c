// How any hook of ours, a recipe included, hears from the agent and speaks to it.
import * as v from 'valibot'
import { limits } from '#protocol'
import { readInput } from '../system/input.ts'
import { localized } from '../system/language.ts'
import { Problem } from '../system/problem.ts'
import type { Output } from './agent.ts'

const words = localized(
  {
    noInput: 'The hook got no input. It is for an agent to call; "nodbell test" rings your phone by hand.',
    notJson: 'The hook\'s input is not JSON. Run "nodbell doctor".',
  },
  {
    noInput:
      'フックへの入力がありません。これはエージェントが呼び出すコマンドです。手動で鳴らすには「nodbell test」を使ってください。',
    notJson: 'フックへの入力が JSON ではありません。「nodbell doctor」を実行してください。',
  },
)

/** Standard input, as text and as JSON. Throws a `Problem` that quotes none of it. */
export async function hearAgent(): Promise<{ input: string; json: unknown }> {
  const input = await readInput(limits.hookInputBytes)
  const json = v.safeParse(v.pipe(v.string(), v.parseJson()), input)
  if (!json.success) throw new Problem(input.trim() ? words.notJson : words.noInput)
  return { input, json: json.output }
}

/** Returns the exit code, which it has also set. */
export function tellAgent({ stdout, stderr, exitCode = 0 }: Output): number {
  // If the agent has gone, nobody is left to read this.
  if (stdout) process.stdout.on('error', () => {}).write(stdout)
  if (stderr) process.stderr.write(stderr)
  process.exitCode = exitCode
  return exitCode
}
