import { parseArgs } from 'node:util'
import { UsageProblem } from '../../system/problem.ts'
import { words } from './words.ts'

export interface Option {
  type: 'string' | 'boolean'
  short?: string
  multiple?: boolean
  /** What the help calls its value, such as NAME. */
  value?: string
  help: string
}

type Options = Record<string, Option>
type Values<O extends Options> = {
  [Name in keyof O]?: O[Name]['type'] extends 'boolean' ? boolean : O[Name]['multiple'] extends true ? string[] : string
}

export interface Command<O extends Options = Options> {
  /** What follows the command's name, such as "URL". */
  operands?: string
  /** How many operands it takes at most; none by default. */
  most?: number
  summary: string
  /** Further paragraphs of its help. */
  details?: string
  options: O
  /** The exit code when it throws, 1 by default. */
  failureCode?: number
  /** Resolves to the exit code. */
  run(values: Values<O>, operands: string[]): Promise<number>
}

export function defineCommand<const O extends Options>(command: Command<O>): Command {
  return command as Command
}

export function parse(
  command: Command,
  args: string[],
): { values: Values<Options> & { help?: boolean }; operands: string[] } {
  try {
    const options = { ...command.options, help: { type: 'boolean', short: 'h' } } as const
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true })
    const extra = positionals[command.most ?? 0]
    if (extra !== undefined) throw new Error(words.tooMany(extra))
    return { values: values as Values<Options>, operands: positionals }
  } catch (error) {
    throw new UsageProblem((error as Error).message)
  }
}
