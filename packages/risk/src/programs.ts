// Rules for the programs whose risk cannot be expressed as a line of table.ts.
import { byName, type Call, type Rule } from './call.ts'
import { git } from './git.ts'
import { readOptions } from './options.ts'
import { tableFlags } from './patterns.ts'
import { DATABASE_SHELLS, destructiveStatements, PRINTS_SHELL_SETUP } from './table.ts'
import { derived, joined, lastName, plain, type Text, UNKNOWN } from './text.ts'
import { wrappers } from './wrappers.ts'

export const isDisk = (path: string): boolean =>
  /^\/dev\/(r?disk|[shv]d[a-z]|xvd|nvme|mmcblk|md|dm-|mapper\/)/.test(path)

const download: Rule = ({ args, downloads }) => {
  for (const { value } of args) downloads.add(lastName(value))
  downloads.delete(UNKNOWN)
  return { value: UNKNOWN, downloaded: true }
}

const print: Rule = ({ args }) => {
  const text = joined(readOptions(args, { ordered: true }).operands, ' ')
  return { ...text, value: text.value.replaceAll('\\n', '\n').replaceAll('%s', ' ') }
}

const copy: Rule = ({ args, flag }) => {
  const empties = args.length === 2 && args.some(({ value }) => value === '/dev/null')
  if (empties || args.some(({ value }) => isDisk(value))) flag('disk_write')
}

/** Build output and editors' temporary files, which are harmless to delete. */
const LEFTOVERS = /(\.(o|obj|pyc|class|tmp|swp|orig|rej|tsbuildinfo)|~)$/
const DATABASE_FILE = /\.(db|sqlite3?|rdb|duckdb)$/
/** The root, a home, or a folder that the system needs. */
const SYSTEM_FOLDER = /^(\/|~\/?|\/(etc|usr|var|bin|sbin|lib|boot|home|root|Users|System)\/?)\*?$/

/** Without -r, it still deletes many files when it is given a listing, or a wildcard. */
const remove: Rule = ({ args, input, flag }) => {
  const { operands } = readOptions(args)
  const isMany = ({ value, listing }: Text): boolean =>
    listing || (value.includes('*') && !LEFTOVERS.test(value)) || (value === UNKNOWN && !!input?.listing)
  if (operands.some(isMany)) flag('recursive_delete')
  if (operands.some(({ value }) => DATABASE_FILE.test(value))) flag('deletes_data')
  if (operands.some(({ value }) => /^\/(etc|boot|s?bin|lib)\/|\.ssh\//.test(value))) flag('changes_system')
}

const changeOwner: Rule = ({ args, flag }) => {
  const line = readOptions(args)
  if (line.has('-R --recursive') && line.operands.some(({ value }) => SYSTEM_FOLDER.test(value))) flag('changes_system')
}

const databaseShell: Rule = ({ args, input, flag }) => {
  // An option may be joined to its statement, as in --execute="…" and -e"…".
  const sources = [...args, ...(input ? [input] : [])].map(({ value }) => value.replace(/^(--[\w-]+=|-[ceQq])/, ''))
  const statements = sources.flatMap((source) => source.replace(/^ *(--|\\).*/gm, '').split(';'))
  const destroys = (statement: string): boolean => destructiveStatements.some((pattern) => pattern.test(statement))
  if (statements.some((statement) => destroys(statement.trim()))) flag('deletes_data')
}

const request: Rule = (call) => {
  const method = readOptions(call.args, { valued: '-X --request --method' }).value('-X --request --method')
  if ((method ?? call.args[0])?.value.toUpperCase() === 'DELETE') call.flag('deletes_data')
  return download(call)
}

const rules = new Map([
  ...wrappers,
  ...byName({
    git,
    'rm grm unlink': remove,
    'chmod chown chgrp': changeOwner,
    [DATABASE_SHELLS]: databaseShell,
    // These print shell setup code. Evaluating it is ordinary, and no riskier than running any installed script.
    [PRINTS_SHELL_SETUP]: () => plain(''),
    'curl wget http https xh': request,
    'fetch aria2c nc': download,
    'echo printf': print,
    'ls grep rg locate': ({ args, input }) => ({ ...derived(input ? [input, ...args] : args), listing: true }),
    which: ({ args }) => args.at(-1),
    cat: ({ args, input }) => (args.length === 0 ? input : undefined),
    dd: ({ args, flag }) => {
      if (args.some(({ value }) => value.startsWith('of=') && isDisk(value.slice(3)))) flag('disk_write')
    },
    'cp mv': copy,
    tee: ({ args, flag }) => {
      if (args.some(({ value }) => isDisk(value))) flag('disk_write')
    },
    kill: ({ args, flag }) => {
      if (args.length > 1 && args.at(-1)?.value === '-1') flag('changes_system')
    },
  }),
])

/** Reports what a program does, by the table and by its own rule. Returns its output where that can be told. */
export function judge(program: string, call: Call): Text | undefined {
  // Case is ignored, because macOS finds `RM` too. Suffixes are dropped, as in `mkfs.ext4`, `python3.12` and
  // `prisma@6`.
  const name = program.toLowerCase().replace(/(?<=^mkfs|^python\d)\..*|(?<=.)@.*/s, '')
  const args = call.args.map(({ value }) => value)
  for (const flag of tableFlags(name, args)) call.flag(flag)
  return rules.get(name)?.(call) ?? (/^completions?$/.test(args[0] ?? '') ? plain('') : undefined)
}

/** Whether its arguments are only printed, or are left to its own rule, and so are not taken for files. */
export const takesProse = (program: string): boolean => ['echo', 'printf', 'git'].includes(program)
