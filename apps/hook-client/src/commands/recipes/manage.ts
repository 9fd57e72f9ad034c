import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { BLOCKS_ON_FAILURE_SINCE, recipeEntries } from '../../agents/claude/recipes.ts'
import { claude } from '../../agents/claude/setup.ts'
import type { Scope } from '../../agents/setup.ts'
import { readPairing } from '../../machine/pairing-file.ts'
import { within } from '../../risk/path.ts'
import { columns } from '../../system/columns.ts'
import { Problem, UsageProblem } from '../../system/problem.ts'
import { say, warn } from '../../system/terminal.ts'
import { isAtLeast } from '../../system/versions.ts'
import { ownerOf, toHook } from '../install/command-line.ts'
import { installedHooks } from '../install/install.ts'
import { installClient } from '../install/launcher.ts'
import { fileFor, parseScope, placesOf, projectRoot } from '../install/places.ts'
import { ownHooks, readSettings, setHooks } from '../install/settings-file.ts'
import { auditFile } from './audit.ts'
import { ASK_MS, CHILD_MS } from './deadlines.ts'
import { type Choices, type RecipeName, recipeNames, recipes } from './recipe.ts'
import { words } from './words.ts'

export function listRecipes(typedScope: string | undefined): void {
  const only = typedScope && parseScope(typedScope)
  const added = placesOf(claude)
    .filter(({ scope }) => !only || scope === only)
    .flatMap(({ scope, file }) =>
      ownHooks(readSettings(file).text).map(({ hook }) => ({ scope, command: String(hook.command) })),
    )
  const rows = recipeNames.flatMap((name) => {
    const uses = added
      .filter(({ command }) => ownerOf(command) === name)
      .map(
        ({ scope, command }) =>
          words.addedIn(scope) +
          command.slice(command.indexOf(` recipe run ${name}`)).replace(` recipe run ${name}`, ''),
      )
    return [[name, words.does[name]] as const, ...[...new Set(uses)].map((use) => ['', `✓ ${use}`] as const)]
  })
  say(`${columns(rows)}\n\n${words.howToAdd}`)
}

/** Replaces the recipe's earlier options in that scope. */
export async function addRecipe(name: RecipeName, choices: Choices, typedScope: string | undefined): Promise<void> {
  const scope = parseScope(typedScope)
  const { blocks } = recipes[name]
  const args = ['recipe', 'run', name, ...optionsFor(name, choices, scope)]
  const file = fileFor(claude, scope)
  readSettings(file)
  if (blocks) checkAgentFailsClosed(name)

  // The recipe's own deadlines come first, so that it is the one to say what happened.
  const timeoutMs = (choices.ask ? ASK_MS : CHILD_MS) + 30_000
  const hooks = recipeEntries(name, args, timeoutMs, blocks).map((entry) => toHook(entry, scope, blocks))
  installClient(scope)
  const changed = await setHooks(file, (owner) => owner === name, hooks)
  say(changed ? words.added(name, file) : words.alreadyAdded(name, file))
  if (blocks) say(words.noSandbox)
  if (name === 'audit') say(words.auditIsIn(auditFile()))
  if (choices.ask && !readPairing()) warn(words.askNeedsPairing)
}

export async function removeRecipe(name: RecipeName, typedScope: string | undefined): Promise<void> {
  const scope = parseScope(typedScope)
  const file = fileFor(claude, scope)
  const changed = await setHooks(file, (owner) => owner === name, [])
  say(changed ? words.removed(name, file) : words.notAdded(name, file))
  for (const left of installedHooks()) if (left.recipes.includes(name)) say(words.stillIn(name, left.scope))
}

function optionsFor(name: RecipeName, choices: Choices, scope: Scope): string[] {
  const takes: string[] = recipes[name].takes
  const given = Object.entries({
    ...choices,
    ...(choices.file && { file: choices.file.map((path) => keptPath(path, scope)) }),
  })
  if (name === 'remind' && given.length === 0) throw new UsageProblem(words.remindOfWhat)
  return given.flatMap(([option, values]) => {
    if (!takes.includes(option)) throw new UsageProblem(words.notItsOption(name, option))
    if (!Array.isArray(values)) return [`--${option}`]
    if (values.some((value) => value.trim() === '')) throw new UsageProblem(words.emptyOption(option))
    return values.map((value) => `--${option}=${value}`)
  })
}

/** A project's own file is named from its root, so that it is found in every clone. */
function keptPath(path: string, scope: Scope): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Problem(words.noSuchFile(path))
  return (scope !== 'user' && within(projectRoot(), resolve(path))) || resolve(path)
}

function checkAgentFailsClosed(name: RecipeName): void {
  const version = claude.find()?.version
  if (!version) warn(words.versionUnknown(name, BLOCKS_ON_FAILURE_SINCE))
  else if (!isAtLeast(version, BLOCKS_ON_FAILURE_SINCE))
    throw new Problem(words.tooOld(name, version, BLOCKS_ON_FAILURE_SINCE))
}
