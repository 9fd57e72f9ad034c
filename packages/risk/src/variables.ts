// What can be told about a shell's variables from the command alone.
import { TOOLS_IN_VARIABLES } from './table.ts'
import { UNKNOWN } from './text.ts'

/** What the command has assigned to each variable so far, as it was written. */
export type Variables = Map<string, Set<string>>

const tools = new Set(TOOLS_IN_VARIABLES.split(' '))
/** Values are cut to this length, which is enough for any program name or list of options. */
const KEPT_CHARACTERS = 200

export function assign(variables: Variables, name: string, written: string): void {
  const values = variables.get(name) ?? new Set()
  // Two values already mean "either", and the latest is the likeliest.
  variables.set(name, new Set([...[...values].slice(-1), written.slice(0, KEPT_CHARACTERS)]))
}

/**
 * The value of a variable that is used as an argument. It is unknown, except for options that were assigned to it, as
 * in `F=-rf; rm $F a`.
 */
export function heldOptions(variables: Variables, expansion: string): string {
  const values = variables.get(/\w+/.exec(expansion)?.[0] ?? '') ?? []
  const held = [...values].flatMap((written) => /^[("']*(-[\w -]{1,40})/.exec(written)?.[1] ?? [])
  return [...held.slice(-1), UNKNOWN].join(' ')
}

/** The program that a word such as `"$PYTHON"` or `${CC:-gcc}` names. Undefined if it is no variable, or could be any. */
export function programIn(variables: Variables, word: string): string | undefined {
  const [, name, fallback] = /^"?\$\{?(\w+)(?::?-([\w./ -]+))?\}?"?$/.exec(word) ?? []
  if (!name) return undefined
  const assigned = variables.get(name)
  if (assigned) return assigned.size === 1 ? assignedProgram([...assigned].join()) : undefined
  const tool = name.toLowerCase().replace(/_(bin|path|cmd|exe|executable)$/, '')
  return fallback ?? (tools.has(tool) ? tool : undefined)
}

/** From `rm`, `"docker compose"`, `$HOME/bin/tool`, `${PYTHON:-python3}` or `$(command -v node)`. */
function assignedProgram(written: string): string | undefined {
  const bare = written.replace(/^(["'])(.*)\1$/, '$2')
  const match =
    /^(?:\$\{?\w+\}?(?=\/))?([\w./~ -]+)$|^\$\{\w+:?-([\w./-]+)\}$|^\$\((?:which|command -v) ([\w.-]+)\)$/.exec(bare)
  return match?.slice(1).find(Boolean)
}
