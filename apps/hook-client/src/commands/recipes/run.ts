import type { Output } from '../../agents/agent.ts'
import { blocked } from '../../agents/claude/recipes.ts'
import { hearAgent, tellAgent } from '../../agents/exchange.ts'
import { log } from '../../system/log.ts'
import { describe } from '../../system/problem.ts'
import { type Choices, type RecipeName, recipes } from './recipe.ts'
import { words } from './words.ts'

/** A recipe as the agent calls it. Resolves to the exit code. */
export async function runRecipe(name: RecipeName, choices: Choices): Promise<number> {
  try {
    const json = await hearAgent()
    return tellAgent(await (await recipes[name].load()).run(json, choices))
  } catch (error) {
    return tellAgent(failure(name, describe(error)))
  }
}

function failure(name: RecipeName, cause: string): Output {
  log(`${name}: ${cause}`)
  return recipes[name].blocks
    ? blocked(words.failedClosed(name, cause))
    : { stderr: `nodbell ${name}: ${cause}\n`, exitCode: 1 }
}
