import { type ChildProcess, spawn } from 'node:child_process'
import { log } from '../system/log.ts'
import { words } from './words.ts'

export interface Launching {
  env?: NodeJS.ProcessEnv
  /** Sent when the wait ends first, or this process is killed. Without it, the program is left to finish. */
  stopWith?: NodeJS.Signals
}

/**
 * Runs one of the desktop's programs. Resolves to its output, or to undefined if it failed or the signal came first.
 * From then on it cannot keep this process, or whoever reads this process's output, waiting.
 */
export function launch(
  program: string,
  args: string[],
  signal: AbortSignal,
  { env, stopWith }: Launching = {},
): Promise<string | undefined> {
  if (signal.aborted) return Promise.resolve(undefined)
  return new Promise((resolve) => {
    // It gets its own process group and no stderr pipe, so that SIGHUP or SIGPIPE cannot kill it before it has closed
    // its notification.
    const child = spawn(program, args, { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] })
    const guard = stopWith && child.pid ? signalAtExit(child.pid, stopWith) : undefined
    let output = ''
    const finish = (result?: string): void => {
      guard?.kill('SIGKILL')
      signal.removeEventListener('abort', leave)
      child.removeAllListeners('close').unref()
      child.stdout?.destroy()
      resolve(result)
    }
    const fail = (cause: string): void => {
      log(words.failed(program, cause))
      finish()
    }
    const leave = (): void => {
      if (stopWith) child.kill(stopWith)
      else log(words.failed(program, words.slow))
      finish()
    }
    signal.addEventListener('abort', leave)
    child.stdout?.setEncoding('utf8').on('data', (text: string) => (output += text))
    child.on('error', (error) => fail(error.message))
    child.on('close', (code, killedBy) => (code === 0 ? finish(output) : fail(killedBy ?? `exit ${code}`)))
  })
}

/** Starts a shell that signals that process once this one has ended, which it learns from its input closing. */
function signalAtExit(pid: number, signal: NodeJS.Signals): ChildProcess {
  const script = `read -r line; kill -s ${signal.replace('SIG', '')} ${pid}`
  return spawn('/bin/sh', ['-c', script], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {})
}
