import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { closeSync, constants, fstatSync, mkdtempSync, openSync, rmSync } from 'node:fs'
import { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Readable } from 'node:stream'

export type Keep = (chunk: Buffer) => void

/** A child's standard output and error, on their way to this process's. */
export interface Tap {
  stdio: (number | 'pipe')[]
  follow(child: ChildProcess): void
  /** For when the child has exited. Resolves once all that it wrote has been passed on, or to why some was lost. */
  finish(): Promise<Error | undefined>
}

interface Pipe {
  read: number
  write: number
}

/** How long a pipe may stay open after the exit, before it counts as held by a process in the background. */
const LINGER_MS = 100
/** More than an exited child can have left in its pipe. */
const LEFT_BYTES = 2 * 1024 * 1024

export function tapOutput(keep: Keep): Tap {
  const pipes = realPipes(goToOnePlace() ? 1 : 2)
  let finishers: Tap['finish'][] = []
  return {
    stdio: pipes ? [0, pipes.length - 1].map((index) => (pipes[index] as Pipe).write) : ['pipe', 'pipe'],
    follow(child) {
      for (const { write } of pipes ?? []) closeSync(write)
      const sources = pipes?.map(({ read }) => new Socket({ fd: read, writable: false })) ?? [
        child.stdout,
        child.stderr,
      ]
      finishers = sources.flatMap((source, index) => (source ? copy(source, index + 1, keep) : []))
    },
    finish: async () => (await Promise.all(finishers.map((finish) => finish()))).find(Boolean),
  }
}

/** Then one pipe serves both, which keeps their lines in order. */
function goToOnePlace(): boolean {
  const [output, errors] = [fstatSync(1), fstatSync(2)]
  return output.dev === errors.dev && output.ino === errors.ino
}

/** Node's own pipes are sockets, and on Linux `echo > /dev/stderr` fails on a socket. Undefined where they must do. */
function realPipes(count: number): Pipe[] | undefined {
  if (process.platform !== 'linux') return undefined
  let directory = ''
  try {
    directory = mkdtempSync(join(tmpdir(), 'nodbell-'))
    const paths = Array.from({ length: count }, (_, index) => join(directory, String(index)))
    execFileSync('mkfifo', paths, { stdio: 'ignore' })
    return paths.map((path) => ({
      read: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
      write: openSync(path, constants.O_WRONLY),
    }))
  } catch {
    return undefined
  } finally {
    if (directory) rmSync(directory, { recursive: true })
  }
}

/** Starts to copy, no faster than the reader reads. Returns the step that finishes it. */
function copy(source: Readable, descriptor: number, keep: Keep): Tap['finish'] {
  const target = descriptor === 1 ? process.stdout : process.stderr
  const closed = new Promise((resolve) => source.on('close', resolve))
  const written = (): Promise<unknown> => new Promise((resolve) => target.write('', resolve))
  let allowance = 0
  let failure: Error | undefined
  source.on('data', (chunk: Buffer) => {
    keep(chunk)
    if (!target.write(chunk) && target.writableLength > allowance) source.pause()
  })
  source.on('error', (error) => (failure = error))
  target.on('drain', () => source.resume())
  target.on('error', (error: NodeJS.ErrnoException) => {
    // When the reader has gone, as `head` does, nothing is lost, and the child gets the broken pipe.
    if (error.code !== 'EPIPE' && error.code !== 'ECONNRESET') failure = error
    source.destroy()
  })

  return async () => {
    allowance = LEFT_BYTES
    source.resume()
    await Promise.race([closed, new Promise((resolve) => setTimeout(() => setImmediate(resolve), LINGER_MS).unref())])
    if (!source.destroyed) await written()
    if (!source.destroyed) handOver(source, descriptor)
    await written()
    return failure
  }
}

/** What the child left running goes on writing after nodbell has exited, and must not die of a broken pipe. */
function handOver(source: Readable, descriptor: number): void {
  source.pause().read()
  spawn('cat', { stdio: [source, descriptor, 'ignore'], detached: true })
    .on('error', () => {})
    .unref()
  source.destroy()
}
