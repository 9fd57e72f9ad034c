#!/usr/bin/env node
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import { setFlagsFromString } from 'node:v8'
import { NodbellError } from '#protocol'
import { version } from '../../../package.json'
import { asCoded } from './api/failures.ts'
import { commandsOf } from './commands/commands.ts'
import { causeOf, databaseMessageOf, OperatorError } from './system/errors.ts'
import { describeFailure } from './system/log.ts'
import { readSettings, settingsTable } from './system/settings.ts'

const commands = commandsOf(() => readSettings(process.env), dirname(fileURLToPath(import.meta.url)))
const usageOf = ({ words, argument }: (typeof commands)[number]): string => [...words, argument ?? ''].join(' ').trim()

function help(): string {
  const row = (name: string, text: string): string => `  ${name.padEnd(22)}${text}\n`
  return `Usage: nodbell-relay [COMMAND]

${commands.map((command) => row(usageOf(command), command.help)).join('')}${row('--help, --version', 'Print this, or the version.')}
Settings, from the environment:

${Object.entries(settingsTable)
  .map(([name, setting]) => row(name, setting.help))
  .join('')}`
}

/** Arguments are matched literally and not parsed as options, because an account's id may begin with a dash. */
async function run(given: string[]): Promise<string> {
  if (given.some((word) => ['--help', '-h'].includes(word)) || given[0] === 'help') return help()
  if (given[0] === '--version') return `${version}\n`
  const args = given.length === 0 ? ['serve'] : given.join(' ') === 'accounts' ? ['accounts', 'list'] : given
  const command = commands.find(({ words }) => words.every((word, place) => args[place] === word))
  if (!command)
    throw new OperatorError(`"${args.join(' ')}" is not a command. Run "nodbell-relay --help" for the list.`)
  const rest = args.slice(command.words.length)
  if (rest.length !== (command.argument ? 1 : 0)) throw new OperatorError(`Usage: nodbell-relay ${usageOf(command)}`)
  return command.run(rest[0] ?? '')
}

function explain(error: unknown): string {
  // The system's own errors name the file and the cause, and quote no data.
  if (error instanceof OperatorError || (error instanceof Error && 'syscall' in error)) return error.message
  if (error instanceof NodbellError) return error.message
  const said = databaseMessageOf(error)
  if (said)
    return `The database said "${said}" (${causeOf(error)}). Check DATABASE_URL, the rights of its user, and the database's log.`
  if (asCoded(error).code === 'unavailable')
    return `The database stopped answering (${causeOf(error)}). Check that it runs, and try again.`
  return `The command failed: ${JSON.stringify(describeFailure(error))}`
}

// Polls and backup rows live long enough to reach V8's old generation. By default, V8 would let that garbage grow
// larger than the live heap.
setFlagsFromString('--heap-growing-percent=10')
// The database holds the relay's keys.
if (process.argv[2] !== 'export-web') process.umask(0o077)
await run(process.argv.slice(2)).then(
  (text) => (text ? process.stdout.write(text, () => process.exit(0)) : process.exit(0)),
  (error: unknown) => process.stderr.write(`nodbell-relay: ${explain(error)}\n`, () => process.exit(1)),
)
