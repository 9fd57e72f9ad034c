import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash'
import { limits, type RiskFlag, riskFlags } from '#protocol'
import { parserCost } from './cost.ts'
import { isDisk, judge, takesProse } from './programs.ts'
import { isSecret } from './secrets.ts'
import { derived, joined, lastName, plain, type Text, UNKNOWN } from './text.ts'
import { assign, heldOptions, programIn, type Variables } from './variables.ts'

/** The limit on nesting. It is far deeper than real commands, and far from overflowing the stack. */
const MAX_DEPTH = 200
/** A command is read once as a script and once as words, and again in each script or program that it starts. */
const MAX_READ = 3 * limits.commandCharacters

/** Replacing one of these can lock everyone out. */
const SYSTEM_FILE = /^\/etc\/(passwd|shadow|group|sudoers|fstab|hosts)$|\.ssh\/authorized_keys$/

interface Analysis {
  flags: Set<RiskFlag>
  downloads: Set<string>
  variables: Variables
  /** Characters that may still be read. */
  budget: number
  depth: number
}

/**
 * Why a shell command deserves a second look. It reads the command line alone, never the scripts or programs
 * that it names. It never throws, and takes about a tenth of a second at most: what it cannot follow within that
 * much work is `unreadable`.
 */
export function commandFlags(command: string): RiskFlag[] {
  if (command.length > limits.commandCharacters) return ['unreadable']
  const analysis: Analysis = {
    flags: new Set(),
    downloads: new Set(),
    variables: new Map(),
    budget: MAX_READ,
    depth: 0,
  }
  try {
    evaluate(analysis, plain(command), undefined)
  } catch {
    analysis.flags.add('unreadable')
  }
  return riskFlags.filter((flag) => analysis.flags.has(flag))
}

/** The flags that `guard` stops. `sudo` and `secrets` are not among them: alone, they destroy nothing. */
const DANGERS = [
  'recursive_delete',
  'force_push',
  'discards_work',
  'download_to_shell',
  'disk_write',
  'deletes_data',
  'tears_down',
  'changes_system',
  'unreadable',
] as const satisfies RiskFlag[]
export type Danger = (typeof DANGERS)[number]

/** What a command may destroy. Empty for one that `guard` lets pass. */
export function dangersOf(command: string): Danger[] {
  const flags = commandFlags(command)
  return DANGERS.filter((flag) => flags.includes(flag))
}

function spend(analysis: Analysis, characters: number): void {
  analysis.budget -= characters
  if (analysis.budget < 0) throw new RangeError('The command takes too much work to read.')
}

function deeper(analysis: Analysis, step: () => Text): Text {
  if (++analysis.depth > MAX_DEPTH) throw new RangeError('The command nests too deeply.')
  const text = step()
  analysis.depth--
  return text
}

function evaluate(analysis: Analysis, source: Text, input: Text | undefined): Text {
  if (source.downloaded) analysis.flags.add('download_to_shell')
  if (source.downloaded && source.value === UNKNOWN) return source
  spend(analysis, parserCost(source.value))
  return visit(analysis, parse(source.value), input === source ? undefined : input)
}

/** The value of a word, or the output of a command. */
function visit(analysis: Analysis, node: SyntaxNode, input: Text | undefined): Text {
  const children = (): Text[] => {
    const texts: Text[] = []
    forEachChild(node, (child) => texts.push(visit(analysis, child, input)))
    return texts
  }
  return deeper(analysis, () => {
    switch (node.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return plain(node.value)
      case 'Glob':
      case 'BraceExpansion':
        return { ...derived(children()), value: node.text }
      case 'Assignment':
        assign(analysis.variables, node.name, node.text.slice(node.text.indexOf('=') + 1))
        return { ...derived(children()), value: node.text }
      case 'SimpleExpansion':
      case 'ParameterExpansion':
        return { ...derived(children()), value: heldOptions(analysis.variables, node.text) }
      case 'CommandExpansion':
        return node.script ? joined(children()) : derived([])
      case 'ProcessSubstitution': {
        const content = joined(children())
        return { ...derived([content]), content }
      }
      case 'Word':
        return node.parts ? joined(children()) : plain(node.value)
      case 'HereDoc': {
        const { body, delimiter } = node
        if (body.parts) return joined(body.parts.map((part) => visit(analysis, part, input)))
        return plain(delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])/g, '$1'))
      }
      case 'DoubleQuoted':
      case 'LocaleString':
      case 'Statement':
        return joined(children())
      case 'Script':
        if (node.errors?.length) analysis.flags.add('unreadable')
        return node.commands.length === 1 ? joined(children()) : derived(children())
      case 'Pipeline':
        return node.commands.reduce((piped, command) => visit(analysis, command, piped), input) ?? plain('')
      case 'Redirected':
        return visit(analysis, node.command, redirect(analysis, node.redirects, input))
      case 'Command':
        return visitCommand(analysis, node, input)
      default:
        return derived(children())
    }
  })
}

function visitCommand(analysis: Analysis, command: Command, piped: Text | undefined): Text {
  const { name, prefix, args, redirects } = command
  for (const item of prefix) if (item.type === 'Assignment') visit(analysis, item, piped)
  const words = name ? [name, ...args].map((word) => visit(analysis, word, piped)) : []
  const input = redirect(analysis, redirects, piped)
  const output = run(
    analysis,
    name ? [...programWords(analysis, name.text, words[0] as Text), ...words.slice(1)] : [],
    input,
  )
  for (const item of redirects) {
    if (output.downloaded && item.type === 'Redirect' && item.target) {
      analysis.downloads.add(lastName(item.target.value))
    }
  }
  return output
}

/** The words that a command's first word stands for. The shell splits an expansion that is not quoted. */
function programWords({ variables }: Analysis, written: string, word: Text): Text[] {
  const value = programIn(variables, written) ?? word.value
  return (/^[$`]/.test(written) ? value.trim().split(/\s+/) : [value]).map((part) => ({ ...word, value: part }))
}

/** Returns what standard input is after these redirections. */
function redirect(analysis: Analysis, redirects: readonly Redirection[], piped: Text | undefined): Text | undefined {
  let input = piped
  for (const item of redirects) {
    const word = item.type === 'HereDoc' ? item : item.target
    const text = word ? visit(analysis, word, piped) : plain('')
    if (item.type !== 'Redirect') input = text
    else {
      if (isSecret(text.value)) analysis.flags.add('secrets')
      if (item.operator.includes('>') && isDisk(text.value)) analysis.flags.add('disk_write')
      if (item.operator === '>' && SYSTEM_FILE.test(text.value)) {
        analysis.flags.add('changes_system')
      }
      if (item.operator === '<') input = text.content ?? (text.value.includes(UNKNOWN) ? derived([text]) : undefined)
    }
  }
  return input
}

function run(analysis: Analysis, words: Text[], input: Text | undefined): Text {
  const [name, ...args] = words
  if (!name) return plain('')
  const { flags, downloads } = analysis
  const program = lastName(name.value)
  spend(analysis, joined(words, ' ').value.length)

  if (name.downloaded || (name.value.includes('/') && downloads.has(program))) flags.add('download_to_shell')
  // An expansion, a glob or a brace list in its name could make it any program.
  if (/[*?]|[[{]./.test(program) && program !== '[[') flags.add('unreadable')
  if (!takesProse(program) && args.some(({ value }) => namesSecret(value))) flags.add('secrets')

  const output = judge(program, {
    args,
    input,
    downloads,
    flag: (flag) => void flags.add(flag),
    run: (inner) => deeper(analysis, () => run(analysis, inner, input)),
    evaluate: (source) => evaluate(analysis, source, input),
  })
  return output ?? derived(input ? [input, ...args] : args)
}

/** Also finds the file in `--env-file=.env` and `-d @.env`, but not in a sentence. */
function namesSecret(word: string): boolean {
  const path = word.slice(Math.max(word.lastIndexOf('='), word.lastIndexOf('@')) + 1)
  return (!/\s/.test(path) || /^[/~$]/.test(path)) && isSecret(path)
}
