import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { type AgentSetup, type Scope, scopes } from '../../agents/setup.ts'
import { setups } from '../../agents/setups.ts'
import { realPath } from '../../system/files.ts'
import { Problem, UsageProblem } from '../../system/problem.ts'
import type { Option } from '../cli/command.ts'
import { words } from './words.ts'

/** One settings file of one agent. It need not exist. */
export interface Place {
  setup: AgentSetup
  scope: Scope
  file: string
}

export const scopeOption = { type: 'string', value: 'SCOPE', help: words.scopeOption } as const satisfies Option
export const agentOption = {
  type: 'string',
  multiple: true,
  value: 'NAME',
  help: words.agentOption(setups.map(({ name }) => name).join(', ')),
} as const satisfies Option

export function parseScope(typed = 'user'): Scope {
  const scope = scopes.find((name) => name === typed.trim().toLowerCase())
  if (!scope) throw new UsageProblem(words.badScope(typed))
  return scope
}

export function parseAgent(typed: string): AgentSetup {
  const setup = setups.find(({ name }) => name === typed.trim().toLowerCase())
  if (!setup) throw new UsageProblem(words.badAgent(typed, setups.map(({ name }) => name).join(', ')))
  return setup
}

/** The nearest folder, from here up to but not including the home, that has an agent's settings or a repository. */
export function projectRoot(): string {
  const marks = ['.git', ...setups.map(({ name }) => `.${name}`)]
  const home = realPath(homedir())
  for (let folder = process.cwd(); folder !== home && folder !== dirname(folder); folder = dirname(folder)) {
    if (marks.some((mark) => existsSync(join(folder, mark)))) return folder
  }
  return process.cwd()
}

export function fileFor(setup: AgentSetup, scope: Scope): string {
  const file = setup.settingsFile(scope, projectRoot())
  if (!file) throw new Problem(words.noScope(setup.title, scope))
  return file
}

/**
 * Lists each settings file that applies here once. In the home directory, the project's file and the user's are the
 * same.
 */
export function placesOf(setup: AgentSetup): Place[] {
  const places = scopes.flatMap((scope) => {
    const file = setup.settingsFile(scope, projectRoot())
    return file ? [{ setup, scope, file }] : []
  })
  return places.filter((place) => places.find(({ file }) => realPath(file) === realPath(place.file)) === place)
}
