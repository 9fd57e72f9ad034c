import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { warn } from '../../system/terminal.ts'
import { forwardSignals } from './forwarding.ts'
import { type Inheritance, ignoring, SIGNALS } from './inheritance.ts'
import { tapOutput } from './output.ts'
import { words } from './words.ts'

export interface Outcome {
  /** As a shell reports it: 126 if it cannot be run, 127 if it was not found, and 128 plus a signal's number. */
  code: number
  signal?: NodeJS.Signals
  /** The user stopped it at the terminal. */
  byKeyboard?: boolean
  durationMs: number
  /** The last lines of its output, or why it did not start. */
  lines: string[]
}

/** Runs a program as if nodbell were not in between, and keeps the last `lineCount` lines of its output. */
export async function runChild(argv: string[], lineCount: number, inheritance: Inheritance): Promise<Outcome> {
  const { ignored, descriptors } = inheritance
  const [program = '', ...args] = ignoring(ignored, argv)
  const output = lineCount > 0 ? tapOutput(lineCount) : undefined
  const further = Array.from({ length: Math.max(2, ...descriptors) - 2 }, (_, index) =>
    descriptors.includes(index + 3) ? index + 3 : ('ignore' as const),
  )
  const started = performance.now()
  let child: ChildProcess | undefined
  const heeded = SIGNALS.filter((signal) => !ignored.includes(signal))
  const forwarding = forwardSignals(heeded, () => child)

  let ending: Pick<Outcome, 'code' | 'signal'>
  let notStarted: string | undefined
  try {
    child = spawn(program, args, { stdio: [0, ...(output?.stdio ?? [1, 2]), ...further] })
    output?.follow(child)
    const [code, signal] = (await once(child, 'exit')) as [number, NodeJS.Signals | null]
    ending = signal ? { code: 128 + constants.signals[signal], signal } : { code }
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException
    notStarted = code === 'ENOENT' ? words.run.notFound(program) : words.run.cannotStart(program, code)
    warn(notStarted)
    ending = { code: code === 'ENOENT' ? 127 : 126 }
  }
  const durationMs = performance.now() - started
  forwarding.stop()
  const { lines = [], loss } = (await output?.finish()) ?? {}
  if (loss) warn(words.run.outputLost(loss.message))
  // Lost output is a failure, because without nodbell the command would have got the write error itself.
  if (loss && ending.code === 0) ending = { code: 1 }
  const byKeyboard = forwarding.wasTyped && ending.code !== 0
  return { ...ending, durationMs, byKeyboard, lines: notStarted ? [notStarted] : lines }
}

/**
 * Kills this process with the signal that killed the child, so that a shell loop stops as it would without nodbell.
 * Otherwise returns the exit code.
 */
export function endLike({ code, signal }: Outcome): number {
  if (!signal) return code
  // Node ignores or handles some signals. Adding and removing a listener restores the default action.
  if (signal !== 'SIGKILL') process.on(signal, () => {}).removeAllListeners(signal)
  process.kill(process.pid, signal)
  return code
}
