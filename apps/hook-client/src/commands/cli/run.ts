import { version } from '../../../../../package.json'
import { log } from '../../system/log.ts'
import { describe, UsageProblem } from '../../system/problem.ts'
import { say, warn } from '../../system/terminal.ts'
import { parse } from './command.ts'
import { commands } from './commands.ts'
import { words } from './words.ts'

const USAGE = 64

/** Resolves to the exit code. */
export async function run([name = '--help', ...args]: string[]): Promise<number> {
  if (process.platform === 'win32') return fail(words.nativeWindows, 1)
  if (name === '--version' || name === '-v') return succeed(version)
  if (['--help', '-h', 'help'].includes(name)) return succeed(await (await import('./help.ts')).overview())
  if (!Object.hasOwn(commands, name)) return fail(words.unknownCommand(name), USAGE)

  const { command } = await (commands[name] as (typeof commands)[string])()
  try {
    const { values, operands } = parse(command, args)
    if (values.help) return succeed((await import('./help.ts')).helpFor(name, command))
    return await command.run(values, operands)
  } catch (error) {
    // An agent reads a hook's exit code and output as instructions, so a hook fails in silence.
    if (name === 'hook') {
      log(describe(error))
      return 0
    }
    if (error instanceof UsageProblem) return fail(`${error.message} ${words.seeHelp(name)}`, USAGE)
    return fail(describe(error), command.failureCode ?? 1)
  }
}

function succeed(text: string): number {
  say(text)
  return 0
}

function fail(text: string, code: number): number {
  warn(text)
  return code
}
