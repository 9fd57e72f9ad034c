// Matches a command against the lines of table.ts.
import type { RiskFlag } from '#protocol'
import { destructiveCommands } from './table.ts'

interface Pattern {
  flag: RiskFlag
  /** Undefined stands for `...`. */
  subcommands: (RegExp | undefined)[]
  /** Each entry lists options of which any one counts. */
  needed: string[][]
  refused: string[][]
}

/** Subcommands come early, so later operands are not looked at. */
const MOST_OPERANDS = 12
const REHEARSAL = /^(--help|--dry-?run(=(?!none|false).*)?)$/
/** These programs take `--rec` for `--recursive`. */
const ABBREVIATES = /^(g?rm|git)$/

const patterns = new Map<string, Pattern[]>()
for (const [flag, lines] of Object.entries(destructiveCommands)) {
  for (const line of lines) {
    const [programs = '', ...words] = line.split(' ')
    const pattern: Pattern = {
      flag: flag as RiskFlag,
      subcommands: words.filter((word) => !/^[-!]/.test(word)).map(compile),
      needed: words.filter((word) => word.startsWith('-')).map((word) => word.split('|')),
      refused: words.filter((word) => word.startsWith('!')).map((word) => word.slice(1).split('|')),
    }
    for (const program of programs.split('|')) patterns.set(program, [...(patterns.get(program) ?? []), pattern])
  }
}

function compile(word: string): RegExp | undefined {
  return word === '...' ? undefined : new RegExp(`^(${word.replaceAll('.', '\\.').replaceAll('*', '.*')})$`, 'i')
}

/** The flags of the table's lines that match this program with these arguments. */
export function tableFlags(program: string, args: string[]): RiskFlag[] {
  const candidates = patterns.get(program)
  if (!candidates) return []
  const before = args.includes('--') ? args.slice(0, args.indexOf('--')) : args
  if (before.some((arg) => REHEARSAL.test(arg))) return []
  const [given, operands] = [optionsIn(before), operandsIn(before)]
  const has = (names: string[]): boolean =>
    names.some((name) => (ABBREVIATES.test(program) ? abbreviations(name) : [name]).some((form) => given.has(form)))
  return candidates
    .filter(({ needed, refused }) => needed.every(has) && !refused.some(has))
    .filter(({ subcommands }) => startsWith(operands, subcommands))
    .map(({ flag }) => flag)
}

const abbreviations = (name: string): string[] =>
  name.startsWith('--') ? [...name.slice(2)].map((_, index) => name.slice(0, index + 3)) : [name]

/** Every way to read each option: whole, without its value, with the next word as its value, and letter by letter. */
function optionsIn(args: string[]): Set<string> {
  const given = new Set<string>()
  for (const [index, arg] of args.entries()) {
    if (!arg.startsWith('-')) continue
    const [name = ''] = arg.split(/[= ]/, 1)
    given
      .add(arg)
      .add(name)
      .add(`${arg}=${args[index + 1]}`)
    if (name.startsWith('--')) continue
    given.add(`${arg.slice(0, 2)}=${arg.slice(2)}`)
    for (const letter of name.slice(1)) given.add(`-${letter}`)
  }
  return given
}

interface Operand {
  text: string
  /** It follows an option, so it may be that option's value and no subcommand. */
  mayBeValue: boolean
}

function operandsIn(args: string[]): Operand[] {
  return args
    .flatMap((text, index) =>
      text.startsWith('-') ? [] : { text, mayBeValue: /^-[^=]+$/.test(args[index - 1] ?? '') },
    )
    .slice(0, MOST_OPERANDS)
}

function startsWith(operands: Operand[], subcommands: Pattern['subcommands']): boolean {
  if (subcommands.length === 0) return true
  const [[operand, ...later], [wanted, ...rest]] = [operands, subcommands]
  if (!operand) return false
  if (!wanted) return startsWith(operands, rest) || startsWith(later, subcommands)
  return (
    (wanted.test(operand.text) && startsWith(later, rest)) || (operand.mayBeValue && startsWith(later, subcommands))
  )
}
