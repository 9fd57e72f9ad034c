import * as v from 'valibot'
import { limits } from '#protocol'
import type { Output } from '../agents/agent.ts'
import { blocked } from '../agents/claude/recipes.ts'
import { readInput } from '../cli/input.ts'
import { describe, Problem } from '../cli/problem.ts'
import { log } from '../home/log.ts'
import { type Choices, type RecipeName, recipes } from './recipe.ts'
import { words } from './words.ts'

/** A recipe as the agent calls it. Resolves to the exit code. */
export async function runRecipe(name: RecipeName, choices: Choices): Promise<number> {
  const {
    stdout = '',
    stderr = '',
    exitCode = 0,
  } = await outputOf(name, choices).catch((error): Output => {
    const cause = describe(error)
    log(`${name}: ${cause}`)
    return recipes[name].blocks
      ? blocked(words.failedClosed(name, cause))
      : { stderr: `nodbell ${name}: ${cause}\n`, exitCode: 1 }
  })
  process.stdout.write(stdout)
  process.stderr.write(stderr)
  return exitCode
}

async function outputOf(name: RecipeName, choices: Choices): Promise<Output> {
  const json = v.safeParse(v.pipe(v.string(), v.parseJson()), await readInput(limits.hookInputBytes))
  if (!json.success) throw new Problem(words.notJson)
  return (await recipes[name].load()).run(json.output, choices)
}
