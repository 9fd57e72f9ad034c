import { cut, maskSecrets } from '#protocol'
import { requireUser } from '../../link/scripts.ts'
import { describe, UsageProblem } from '../../system/problem.ts'
import { warn } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { endLike, type Outcome, runChild } from './child.ts'
import { takeInheritance } from './inheritance.ts'
import { deliver, type Message, sourceOf } from './message.ts'
import { words } from './words.ts'

const MOST_LINES = 200
const NAME_BYTES = 40
const COMMAND_BYTES = 1000

export const command = defineCommand({
  operands: '-- COMMAND [ARGUMENT...]',
  most: Infinity,
  summary: words.run.summary,
  details: words.run.details,
  options: {
    title: { type: 'string', value: 'TEXT', help: words.run.title },
    lines: { type: 'string', value: 'COUNT', help: words.run.lines },
  },
  async run({ title, lines = '10' }, [program, ...args]) {
    if (!program) throw new UsageProblem(words.run.empty)
    if (!/^\d+$/.test(lines) || Number(lines) > MOST_LINES) throw new UsageProblem(words.run.badLines(MOST_LINES))
    const inheritance = takeInheritance()
    const source = await sourceOf('run')
    // A warning that nobody reads any more must not change the exit code.
    process.stderr.on('error', () => {})

    // The warning that nothing will ring comes at the start of a long command, and not at its end.
    const canRing = await requireUser().then(() => true, cannotRing)
    const outcome = await runChild([program, ...args], Number(lines), inheritance)
    if (canRing && !outcome.byKeyboard) {
      const message = messageOf([program, ...args], title, outcome)
      await deliver(source, message).catch(cannotRing)
    }
    return endLike(outcome)
  },
})

function cannotRing(error: unknown): undefined {
  warn(words.run.cannotRing(describe(error)))
}

function messageOf(argv: string[], title: string | undefined, outcome: Outcome): Message {
  const { code, signal, durationMs, lines } = outcome
  const line = argv.map(quoted).join(' ')
  const name = cut(title || maskSecrets(line), NAME_BYTES)
  const result = signal ? words.run.killed(signal) : code === 0 ? words.run.succeeded : words.run.failed(code)
  const heading = name === line ? [] : [`$ ${cut(line, COMMAND_BYTES)}`]
  return {
    title: `${name}: ${result} (${formatDuration(durationMs)})`,
    text: [...heading, ...lines].join('\n'),
    priority: code === 0 ? 3 : 4,
  }
}

const quoted = (word: string): string =>
  /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`

function formatDuration(ms: number): string {
  const { hours, minutes, seconds } = words.run
  const total = Math.round(ms / 1000)
  if (total < 10) return seconds(Math.round(ms / 100) / 10)
  if (total < 60) return seconds(total)
  if (total < 3600) return `${minutes(Math.floor(total / 60))} ${seconds(total % 60)}`
  return `${hours(Math.floor(total / 3600))} ${minutes(Math.floor(total / 60) % 60)}`
}
