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
/** After these, a command may be meant to be missing, or be looked for somewhere else. */
const CONDITIONS = /^(\[|test|command|type|which|hash|cd|source|\.)$/
const INTERPRETER = /^((ba|z|da)?sh|python[\d.]*|node|ruby|perl|bun|tsx)$/
const NTFY = /\bntfy\.sh\b|\/\/ntfy\.|\bntfy (publish|pub|send)\b/
const SCRIPT_BYTES = 256 * 1024

/** `where` names the hook for the user, and `variables` are those that the agent sets for it. */
export function checkHookCommand(
  hook: Record<string, unknown>,
  where: string,
  variables: Record<string, string>,
): Finding[] {
  const { type, command, args, url } = hook
  const leftover = warning('ntfy', words.ntfyLeftover(where))
  if (type !== 'command') return NTFY.test(String(url)) ? [leftover] : []
  if (typeof command !== 'string' || command.trim() === '') return [fault('command', words.noCommand(where))]

  const values: Record<string, string> = { HOME: homedir(), ...variables }
  const expand = (word: string): string =>
    word.replace(/\$(?:\{(\w+)\}|(\w+))/g, (all, braced, bare) => values[braced ?? bare] ?? all)
  const lines = (Array.isArray(args) ? [[command, ...args.map(String)]] : commandLines(command)).map((line) =>
    line.map(expand),
  )
  const doubtful = lines.findIndex(([program = '']) => CONDITIONS.test(program))
  const problems = (doubtful < 0 ? lines : lines.slice(0, doubtful)).flatMap((line) => whyNotStarting(line) ?? [])
  const texts = [command, ...lines.flat().flatMap((word) => [word, scriptText(word)])]
  return [
    ...problems.map((problem) => fault('command', `${where}: ${problem}`)),
    ...(texts.some((text) => NTFY.test(text)) ? [leftover] : []),
  ]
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

function whyNotStarting([program = '', script = '']: string[]): string | undefined {
  if (program === '' || BUILT_IN.test(program) || /[$`]/.test(program)) return undefined
  const problem = program.includes('/') ? whyNotThere(program) : undefined
  if (problem) return problem
  if (!which.sync(program, { nothrow: true }))
    return program.includes('/') ? words.notExecutable(program) : words.notOnPath(program)
  if (/^#!.*\r\n/.test(scriptText(program))) return words.crlfScript(program)
  const runsScript = INTERPRETER.test(basename(program)) && /^[^-$`][^$`]*[./][^$`]*$/.test(script)
  return runsScript ? whyNotThere(script) : undefined
}

function whyNotThere(path: string): string | undefined {
  if (!isAbsolute(path)) return words.relative(path)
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
