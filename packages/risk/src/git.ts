import type { Rule } from './call.ts'
import { type CommandLine, readOptions } from './options.ts'
import { isSecret } from './secrets.ts'
import { plain, UNKNOWN } from './text.ts'

const GLOBAL_VALUED = '-C -c --git-dir --work-tree --namespace --config-env'

const firstIs = ({ operands: [first] }: CommandLine, names: string): boolean =>
  names.split(' ').includes(first?.value ?? '')

/** By subcommand: whether it throws away something that git cannot bring back. */
const discards = new Map<string, (line: CommandLine, words: string[]) => boolean>([
  ['reset', (line) => line.has('--hard')],
  ['clean', (line) => !line.has('-n --dry-run')],
  ['checkout', (line, words) => line.has('-f --force') || words.includes('.') || words.slice(0, -1).includes('--')],
  ['switch', (line) => line.has('-f --force --discard-changes')],
  ['restore', (line) => !line.has('-S --staged') || line.has('-W --worktree')],
  ['branch', (line) => line.has('-D') || (line.has('-d --delete') && line.has('-f --force'))],
  ['stash', (line) => firstIs(line, 'drop clear')],
  ['reflog', (line) => firstIs(line, 'expire delete')],
  ['worktree', (line) => firstIs(line, 'remove') && line.has('-f --force')],
  ['rm', (line) => line.has('-f --force') && !line.has('--cached')],
  ['filter-branch', () => true],
  ['filter-repo', () => true],
])

export const git: Rule = ({ args, flag, evaluate }) => {
  const [{ value: subcommand } = plain(''), ...rest] = readOptions(args, {
    valued: GLOBAL_VALUED,
    ordered: true,
  }).operands
  const line = readOptions(rest, { valued: '-m --message -o --push-option -e --exclude -x --exec --grep' })
  const words = rest.map(({ value }) => value)
  const definesAlias = args.some(({ value }) => value.startsWith(`alias.${subcommand}=`))

  if (subcommand.includes(UNKNOWN) || definesAlias) flag('unreadable')
  if (line.operands.some(({ value }) => isSecret(value))) flag('secrets')
  // `git clean -x` takes no value, unlike `git rebase -x`.
  if (discards.get(subcommand)?.(subcommand === 'clean' ? readOptions(rest, { valued: '-e' }) : line, words)) {
    flag('discards_work')
  }
  if (subcommand === 'rebase') evaluate(line.value('-x --exec') ?? plain(''))
  if (subcommand === 'submodule' && firstIs(line, 'foreach')) {
    evaluate(plain(words.filter((word) => !/^(foreach|--recursive|--quiet)$/.test(word)).join(' ')))
  }
  if (subcommand === 'push' && !line.has('-n --dry-run')) {
    const refspec = (sign: string): boolean => line.operands.some(({ value }) => value.startsWith(sign))
    if (line.has('-f --force --force-with-lease --mirror') || refspec('+')) flag('force_push')
    if (line.has('-d --delete --prune') || refspec(':')) flag('discards_work')
  }
}
