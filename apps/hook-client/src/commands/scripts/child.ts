import { type ChildProcess, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { constants } from 'node:os'
import { warn } from '../../system/terminal.ts'
import { type Keep, tapOutput } from './output.ts'
import { words } from './words.ts'

export interface Outcome {
  /** As a shell reports it: 126 if it cannot be run, 127 if it was not found, and 128 plus a signal's number. */
  code: number
  signal?: NodeJS.Signals
  /** The user stopped it at the terminal. */
  byKeyboard?: boolean
  durationMs: number
}

const PASSED_ON = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const

/** Runs a program as if nodbell were not in between. Given `keep`, its output is also handed to that. */
export async function runChild(program: string, args: string[], keep?: Keep): Promise<Outcome> {
  const output = keep && tapOutput(keep)
  const started = performance.now()
  let child: ChildProcess | undefined
  let wasTyped = false
  const passOn = (signal: NodeJS.Signals): void => {
    // The terminal has sent its keys to the child as well, and to many programs a second Ctrl-C means "do not clean up".
    if ((signal === 'SIGINT' || signal === 'SIGQUIT') && isInForeground()) wasTyped = true
    else child?.kill(signal)
  }
  for (const signal of PASSED_ON) process.on(signal, passOn)

  let ending: Pick<Outcome, 'code' | 'signal'>
  try {
    child = spawn(program, args, { stdio: ['inherit', ...(output?.stdio ?? (['inherit', 'inherit'] as const))] })
    output?.follow(child)
    const [code, signal] = (await once(child, 'exit')) as [number, NodeJS.Signals | null]
    ending = signal ? { code: 128 + constants.signals[signal], signal } : { code }
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException
    const reason = code === 'ENOENT' ? words.run.notFound(program) : words.run.cannotStart(program, code)
    warn(reason)
    keep?.(Buffer.from(reason))
    ending = { code: code === 'ENOENT' ? 127 : 126 }
  }
  const durationMs = performance.now() - started
  for (const signal of PASSED_ON) process.off(signal, passOn)
  const loss = await output?.finish()
  if (loss) warn(words.run.outputLost(loss.message))
  // On its own, the command would have met that failure itself.
  if (loss && ending.code === 0) ending = { code: 1 }
  return { ...ending, durationMs, byKeyboard: wasTyped && ending.code !== 0 }
}

/** Dies of the child's signal, so that a shell's loop stops as it would have. Otherwise returns the exit code. */
export function endLike({ code, signal }: Outcome): number {
  if (!signal) return code
  // Node ignores or handles some signals. Once a listener has come and gone, they are fatal again.
  if (signal !== 'SIGKILL') process.on(signal, () => {}).removeAllListeners(signal)
  process.kill(process.pid, signal)
  return code
}

function isInForeground(): boolean {
  try {
    const [, , group, , , foreground] = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)?.split(' ') ?? []
    return group === foreground
  } catch {
    return spawnSync('ps', ['-o', 'stat=', '-p', String(process.pid)]).stdout?.includes('+') ?? false
  }
}
