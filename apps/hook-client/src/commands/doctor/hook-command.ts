// Whether someone else's hook can start. Its command is read, and never run.
import { statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, isAbsolute } from 'node:path'
import { type Command, parse, type SyntaxNode } from 'unbash'
import which from 'which'
import { type Finding, fault, warning } from '../../agents/finding.ts'
import { readText } from '../../system/files.ts'
import { words } from './words.ts'

const BUILT_IN = /^(echo|printf|true|false|:|exit|export|set|unset|read|wait|trap|umask|kill|eval|shift|local|pwd)$/
/** After one of these commands, a missing program may be intentional, or be found somewhere else. */
const CONDITIONS = /^(\[|test|command|type|which|hash|cd|source|\.)$/
const INTERPRETER = /^((ba|z|da)?sh|python[\d.]*|node|ruby|perl|bun|tsx)$/
const NTFY = /\bntfy\.sh\b|\/\/ntfy\.|\bntfy (publish|pub|send)\b/
const SCRIPT_BYTES = 256 * 1024
const PROJECT_VARIABLE = /\$\{?(\w+_PROJECT_DIR)\}?\//

type Hook = Record<string, unknown>
/** Those that the agent sets for a hook. The first, if any, names the project's folder. */
type Variables = Record<string, string>

/** `where` names the hook for the user. */
export function checkHookCommand(hook: Hook, where: string, variables: Variables): Finding[] {
  const { type, command } = hook
  if (type === 'command' && (typeof command !== 'string' || command.trim() === '')) {
    return [fault('command', words.noCommand(where))]
  }
  const lines = expandedLines(hook, variables)
  const doubtful = lines.findIndex(([program = '']) => CONDITIONS.test(program))
  const [projectVariable] = Object.keys(variables)
  const problems = (doubtful < 0 ? lines : lines.slice(0, doubtful)).flatMap(
    (line) => whyNotStarting(line, projectVariable) ?? [],
  )
  return [
    ...problems.map((problem) => fault('command', `${where}: ${problem}`)),
    ...(postsToNtfy(hook, variables) ? [warning('ntfy', words.ntfyLeftover(where))] : []),
  ]
}

/** Looks in the hook itself, and in the scripts that it names. */
export function postsToNtfy(hook: Hook, variables: Variables): boolean {
  const named = expandedLines(hook, variables).flatMap((line) => line.flatMap((word) => [word, scriptText(word)]))
  return [String(hook.url), String(hook.command), ...named].some((text) => NTFY.test(text))
}

function expandedLines({ type, command, args }: Hook, variables: Variables): string[][] {
  if (type !== 'command' || typeof command !== 'string') return []
  const values: Variables = { HOME: homedir(), ...variables }
  const expand = (word: string): string =>
    word.replace(/\$(?:\{(\w+)\}|(\w+))/g, (all, braced, bare) => values[braced ?? bare] ?? all)
  const lines = Array.isArray(args) ? [[command, ...args.map(String)]] : commandLines(command)
  return lines.map((line) => line.map(expand))
}

/** The words of each command outside any `if`, loop or function. */
function commandLines(source: string): string[][] {
  const simple = (node: SyntaxNode): Command[] => {
    if (node.type === 'Command') return [node]
    if (node.type === 'Statement') return simple(node.command)
    if (node.type !== 'Script' && node.type !== 'AndOr' && node.type !== 'Pipeline') return []
    // `[[ -x a ]] && a` is as good as an `if`.
    return node.commands.some(({ type }) => type === 'TestCommand') ? [] : node.commands.flatMap(simple)
  }
  return simple(parse(source)).map(({ name, args }) =>
    [name, ...args]
      .flatMap((word) =>
        word?.type !== 'Word' ? [] : word.text.startsWith('~/') ? homedir() + word.value.slice(1) : word.value,
      )
      .filter((word, index) => index > 0 || word !== 'exec'),
  )
}

function whyNotStarting(
  [program = '', script = '']: string[],
  projectVariable: string | undefined,
): string | undefined {
  // The agent's own variables have been expanded, so any that is left belongs to another agent.
  const unset = PROJECT_VARIABLE.exec(`${program} ${script}`)?.[1]
  if (unset) return `${words.notSet(unset)} ${words.anchorPath(projectVariable)}`
  if (program === '' || BUILT_IN.test(program) || /[$`]/.test(program)) return undefined
  const problem = program.includes('/') ? whyNotThere(program, projectVariable) : undefined
  if (problem) return problem
  if (!which.sync(program, { nothrow: true }))
    return program.includes('/') ? words.notExecutable(program) : words.notOnPath(program)
  if (/^#!.*\r\n/.test(scriptText(program))) return words.crlfScript(program)
  const runsScript = INTERPRETER.test(basename(program)) && /^[^-$`][^$`]*[./][^$`]*$/.test(script)
  return runsScript ? whyNotThere(script, projectVariable) : undefined
}

function whyNotThere(path: string, projectVariable: string | undefined): string | undefined {
  if (!isAbsolute(path)) return `${words.relative(path)} ${words.anchorPath(projectVariable)}`
  return sizeOf(path) === undefined ? words.missing(path) : undefined
}

/** Undefined for anything but a file that can be reached. */
function sizeOf(path: string): number | undefined {
  try {
    const found = statSync(path)
    return found.isFile() ? found.size : undefined
  } catch {
    return undefined
  }
}

function scriptText(path: string): string {
  try {
    return ((sizeOf(path) ?? Infinity) <= SCRIPT_BYTES && readText(path)) || ''
  } catch {
    return ''
  }
}
