// A child process that a test can watch and talk to. Start one through a sandbox.
import { type SpawnOptions, spawn } from 'node:child_process'
import type { Writable } from 'node:stream'
import { match, until } from './until.ts'

export type Result = { code: number | null; signal: NodeJS.Signals | null; stdout: string; stderr: string }

export type LiveProcess = {
  pid: number
  stdin: Writable
  /** All that it has printed so far. `output` is both streams, in order of arrival. */
  readonly stdout: string
  readonly stderr: string
  readonly output: string
  readonly running: boolean
  /** Resolves when it has ended and its output is complete. */
  exited: Promise<Result>
  /** Resolves to the matching part of the output. Throws, with the output, if the process ends first. */
  waitFor(wanted: string | RegExp, timeout?: number): Promise<string>
  write(text: string): void
  kill(signal?: NodeJS.Signals): Promise<Result>
}

export function startProcess(command: string, args: string[], options: SpawnOptions): LiveProcess {
  const child = spawn(command, args, { ...options, stdio: 'pipe' })
  if (child.pid === undefined) {
    child.on('error', () => {})
    throw new Error(`Cannot start ${command} in ${options.cwd}: one of them does not exist, or is not permitted`)
  }
  const printed = { stdout: '', stderr: '', output: '' }
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => {
      printed[stream] += text
      printed.output += text
    })
  }
  // A program may end without reading its input.
  child.stdin.on('error', () => {})

  let closed = false
  const exited = new Promise<Result>((resolve) =>
    child.on('close', (code, signal) => {
      closed = true
      resolve({ code, signal, stdout: printed.stdout, stderr: printed.stderr })
    }),
  )

  return {
    pid: child.pid,
    stdin: child.stdin,
    get stdout() {
      return printed.stdout
    },
    get stderr() {
      return printed.stderr
    },
    get output() {
      return printed.output
    },
    get running() {
      return child.exitCode === null && child.signalCode === null
    },
    exited,
    waitFor(wanted, timeout) {
      const what = (): string => `${wanted} from ${command}, which printed:\n${printed.output}`
      const check = (): string | undefined => {
        const found = match(printed.output, wanted)
        if (!found && closed) throw new Error(`It ended while waiting for ${what()}`)
        return found
      }
      return until(what, check, timeout)
    },
    write: (text) => void child.stdin.write(text),
    kill(signal) {
      child.kill(signal)
      return exited
    },
  }
}
