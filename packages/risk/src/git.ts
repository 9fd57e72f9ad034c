import type { Rule } from './call.ts'
import { type CommandLine, readOptions } from './options.ts'
import { isSecret } from './secrets.ts'
import { LISTING, plain, type Text, UNKNOWN } from './text.ts'

const GLOBAL_VALUED = '-C -c --git-dir --work-tree --namespace --config-env'

/** Only a path ends in a slash or a file's extension, has a wildcard, or starts with a dot. A branch seldom does. */
const LOOKS_LIKE_PATH = /^\.|^:\/|\/$|\*|\.(?!x$)[a-z]{1,6}$|^(src|lib|app|tests?)$|file$/i

/** `git checkout` overwrites files when it is given paths, and otherwise switches branches. */
function checksOutPaths(line: CommandLine, words: string[]): boolean {
  if (line.has('-b -B --orphan -t --track -p --patch')) return false
  const { operands } = line
  const isPath = ({ value, listing }: Text): boolean => listing || LOOKS_LIKE_PATH.test(value)
  return words.slice(0, -1).includes('--') || operands.length > 1 || operands.some(isPath)
}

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
  if (subcommand === 'checkout' && checksOutPaths(line, words)) flag('discards_work')
  if (subcommand === 'rebase') evaluate(line.value('-x --exec') ?? plain(''))
  if (subcommand === 'submodule' && line.operands[0]?.value === 'foreach') {
    evaluate(plain(words.filter((word) => !/^(foreach|--recursive|--quiet)$/.test(word)).join(' ')))
  }
  if (subcommand === 'push' && !line.has('-n --dry-run')) {
    const refspec = (sign: string): boolean => line.operands.some(({ value }) => value.startsWith(sign))
    if (line.has('-f --force --force-with-lease --mirror') || refspec('+')) flag('force_push')
    if (refspec(':')) flag('discards_work')
  }
  return subcommand === 'ls-files' || line.has('--name-only') ? LISTING : undefined
}
