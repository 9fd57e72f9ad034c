import { UsageProblem } from '../../system/problem.ts'
import { defineCommand } from '../cli/command.ts'
import { words as installWords } from '../install/words.ts'
import { parseRecipe, recipeNames } from './recipe.ts'
import { words } from './words.ts'

export const command = defineCommand({
  operands: 'list | add NAME | remove NAME',
  most: 2,
  summary: words.summary,
  // `columns` is not used here, because its Unicode tables would then be loaded before each of the agent's commands.
  details: `${recipeNames.map((name) => `  ${name.padEnd(7)}  ${words.does[name]}`).join('\n')}\n\n${words.details}`,
  options: {
    scope: { type: 'string', value: 'SCOPE', help: installWords.scopeOption },
    ask: { type: 'boolean', help: words.askOption },
    glob: { type: 'string', multiple: true, value: 'GLOB', help: words.globOption },
    text: { type: 'string', multiple: true, value: 'TEXT', help: words.textOption },
    file: { type: 'string', multiple: true, value: 'PATH', help: words.fileOption },
    command: { type: 'string', multiple: true, value: 'COMMAND', help: words.commandOption },
  },
  async run({ scope, ...choices }, [action = 'list', name]) {
    if (action === 'run') return (await import('./run.ts')).runRecipe(parseRecipe(name), choices)
    const { addRecipe, listRecipes, removeRecipe } = await import('./manage.ts')
    if (action === 'list') listRecipes(scope)
    else if (action === 'add') await addRecipe(parseRecipe(name), choices, scope)
    else if (action === 'remove') await removeRecipe(parseRecipe(name), scope)
    else throw new UsageProblem(words.unknownAction(action))
    return 0
  },
})
