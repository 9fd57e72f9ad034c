// Rules for programs that run another command or a script.
import { byName, type Call, type Rule } from './call.ts'
import { readOptions } from './options.ts'
import { derived, joined, LISTING, lastName, plain, type Text } from './text.ts'

const operandsOf = (args: Text[], valued = ''): Text[] => readOptions(args, { valued, ordered: true }).operands

function withoutAssignments(words: Text[]): Text[] {
  const start = words.findIndex(({ value }) => !/^(\w+=|-$)/.test(value))
  return start < 0 ? [] : words.slice(start)
}

/** Makes the rule for a program whose operands, after the first `skipped`, are another command line. */
function wrapper(valued = '', skipped = 0): Rule {
  return ({ args, run }) => run(operandsOf(args, valued).slice(skipped))
}

/** Makes the rule for a program that is a wrapper only with certain subcommands, such as `uv run`. */
function under(subcommands: string, rule: Rule): Rule {
  return (call) => {
    const [first, ...args] = operandsOf(call.args)
    return subcommands.split(' ').includes(first?.value ?? '') ? rule({ ...call, args }) : undefined
  }
}

/** For a shell that was given no script of its own. */
const fromInput = ({ input, evaluate }: Call): Text | undefined => input && evaluate(input)

const readsInput = (file: Text | undefined): boolean => !file || ['-', '/dev/stdin'].includes(file.value)

/** A script file is not analysed, unless the command itself produces its content. */
function fromFile(call: Call, file: Text | undefined): Text | undefined {
  if (!file || readsInput(file)) return fromInput(call)
  if (file.downloaded || call.downloads.has(lastName(file.value))) call.flag('download_to_shell')
  else if (file.content) call.evaluate(file.content)
  return undefined
}

const shell: Rule = (call) => {
  const args = call.args.map((word) => (/^\+[a-zA-Z]+$/.test(word.value) ? plain(`-${word.value.slice(1)}`) : word))
  const line = readOptions(args, { valued: '-o -O --rcfile --init-file', ordered: true })
  const [first, ...rest] = line.operands
  if (!line.has('-c')) return line.has('-n') ? undefined : fromFile(call, line.has('-s') ? undefined : first)
  return first && call.evaluate({ ...first, downloaded: joined([first, ...rest]).downloaded })
}

/** How Python, Ruby, Perl and Node delete a folder with all that it holds. */
const DELETES_TREE = /\b(rmtree|rm_rf?|remove_tree)\b[( ]|\brm(dir)?Sync\([^)]{0,200}recursive/

const interpreter: Rule = ({ args, input, flag, downloads, run }) => {
  const line = readOptions(args, { valued: '-c -e -E -m -p -r --eval', ordered: true })
  const [file] = line.operands
  const program = line.value('-c -e -E -m -p -r --eval') ?? (readsInput(file) ? input : file)
  if (program?.downloaded || (file && program === file && downloads.has(lastName(file.value)))) {
    flag('download_to_shell')
  }
  if (DELETES_TREE.test(program?.value ?? '')) flag('recursive_delete')
  // The table knows some modules and scripts as programs, such as `python -m alembic` and `php artisan`.
  const tool = line.value('-m') ?? (program === file ? file : undefined)
  if (tool && /^[\w./-]+$/.test(tool.value))
    run([plain(lastName(tool.value)), ...line.operands.slice(tool === file ? 1 : 0)])
}

const sudo: Rule = (call) => {
  call.flag('sudo')
  const valued = '-u -g -C -D -h -p -R -r -t -T -U --user --group --chdir --host --prompt --chroot --role --type'
  const line = readOptions(call.args, { valued, ordered: true })
  const words = withoutAssignments(line.operands)
  return words.length === 0 && line.has('-s -i --shell --login') ? fromInput(call) : call.run(words)
}

const su: Rule = (call) => {
  call.flag('sudo')
  const line = readOptions(call.args, { valued: '-c --command -s --shell -u --user -g -G' })
  const source = line.value('-c --command')
  if (source) return call.evaluate(source)
  return line.has('-u --user') ? call.run(line.operands) : fromInput(call)
}

const env: Rule = ({ args, run, evaluate }) => {
  const line = readOptions(args, { valued: '-u -C -S -P --unset --chdir --split-string', ordered: true })
  const source = line.value('-S --split-string')
  return source ? evaluate(joined([source, ...line.operands], ' ')) : run(withoutAssignments(line.operands))
}

const ssh: Rule = (call) => {
  const valued = '-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w'
  const words = operandsOf(operandsOf(call.args, valued).slice(1), valued)
  return words.length > 0 ? call.evaluate(joined(words, ' ')) : fromInput(call)
}

/** The word in which `xargs` or `find` puts each item in place of a marker. */
function withItem(word: Text, marker: string, item: Text): Text {
  if (!word.value.includes(marker)) return word
  return { ...derived([word, item]), value: word.value.replaceAll(marker, () => item.value) }
}

const xargs: Rule = ({ args, input, run }) => {
  const valued = '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars'
  const line = readOptions(args, { valued, ordered: true })
  const item = { ...LISTING, downloaded: input?.downloaded ?? false }
  const marker = line.value('-I -J')?.value
  if (line.operands.length === 0) return undefined
  return run(marker ? line.operands.map((word) => withItem(word, marker, item)) : [...line.operands, item])
}

const find: Rule = ({ args, flag, run }) => {
  let words: Text[] | undefined
  const finish = (): void => {
    if (words) run(words)
    words = undefined
  }
  for (const word of args) {
    if (word.value === ';' || word.value === '+') finish()
    else if (words) words.push(withItem(word, '{}', LISTING))
    else if (word.value === '-delete') flag('recursive_delete')
    else if (/^-(exec|ok)(dir)?$/.test(word.value)) words = []
  }
  finish()
  return LISTING
}

const fd: Rule = ({ args, run }) => {
  const start = args.findIndex(({ value }) => /^(-x|-X|--exec|--exec-batch)$/.test(value))
  if (start >= 0) run([...args.slice(start + 1), LISTING])
  return LISTING
}

/** Such as `flock`: takes either `-c SOURCE`, or one operand and then a command line. */
const sourceOrWords: Rule = (call) => {
  const words = operandsOf(call.args, '-w -E --timeout').slice(1)
  if (words[0] && !words[0].value.startsWith('-')) return call.run(words)
  const source = readOptions(call.args, { valued: '-c --command' }).value('-c --command')
  return source && call.evaluate(source)
}

const container = wrapper(
  '-e -u -w -c -n -v -p --env --env-file --user --workdir --container --namespace --volume --name --network',
  1,
)
const inContainer: Rule = (call) => {
  // kubectl takes options after the pod's name too, and ends them with `--`.
  const end = call.args.findIndex(({ value }) => value === '--')
  return end < 0 ? container(call) : derived([container(call) ?? plain(''), call.run(call.args.slice(end + 1))])
}

/** The command that `exec` or `run` starts in a container. `docker compose` is judged as `docker-compose`. */
const containerTool: Rule = (call) => {
  const valued = '-f -p -n -H --file --project-name --profile --env-file --context --namespace --kubeconfig --host'
  const [first, ...args] = operandsOf(call.args, valued)
  if (first?.value === 'compose') return call.run([plain('docker-compose'), ...args])
  return ['exec', 'run'].includes(first?.value ?? '') ? inContainer({ ...call, args }) : undefined
}

export const wrappers = byName({
  'sh bash zsh dash ash ksh mksh fish': shell,
  'python python2 python3 node perl ruby php': interpreter,
  'source .': (call) => fromFile(call, call.args[0]),
  eval: ({ args, evaluate }) => evaluate(joined(args[0]?.value === '--' ? args.slice(1) : args, ' ')),
  trap: ({ args, evaluate }) => evaluate(operandsOf(args)[0] ?? plain('')),
  alias: ({ args, evaluate }) => {
    for (const word of args) evaluate({ ...word, value: word.value.slice(word.value.indexOf('=') + 1) })
  },
  'watch parallel': ({ args, evaluate }) => evaluate(joined(operandsOf(args, '-n -j --interval --jobs'), ' ')),
  'sudo doas pkexec run0': sudo,
  'su runuser': su,
  env,
  ssh,
  xargs,
  find,
  'fd fdfind': fd,
  'flock script': sourceOrWords,
  command: (call) => (readOptions(call.args, { ordered: true }).has('-v -V') ? call.args.at(-1) : wrapper()(call)),
  'builtin nohup setsid busybox unbuffer caffeinate chronic': wrapper(),
  exec: wrapper('-a'),
  time: wrapper('-f -o --format --output'),
  'nice ionice': wrapper('-n -c --adjustment --class --classdata'),
  stdbuf: wrapper('-i -o -e'),
  'strace ltrace': wrapper('-e -o -p -s'),
  'npx bunx uvx': wrapper('-p --package'),
  'timeout gtimeout': wrapper('-k -s --kill-after --signal', 1),
  'chroot taskset chrt': wrapper('', 1),
  'npm bundle': under('exec', wrapper()),
  // These two also start an installed program that is named with no subcommand.
  'pnpm yarn': (call) => under('exec dlx', wrapper())(call) ?? under('prisma rimraf', () => wrapper()(call))(call),
  'uv poetry pipenv': under('run', wrapper()),
  'docker podman nerdctl kubectl oc docker-compose podman-compose': containerTool,
})
