import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { closeSync, constants, createReadStream, fstatSync, mkdtempSync, openSync, rmSync, statSync } from 'node:fs'
import { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { isatty } from 'node:tty'
import { createTail, KEPT_BYTES, type Tail } from './tail.ts'

/** Copies a child's standard output and error to this process's. */
export interface Tap {
  stdio: (number | 'pipe')[]
  follow(child: ChildProcess): void
  /** For when the child has exited. Resolves once all that it wrote has been passed on, or `loss` says why not. */
  finish(): Promise<{ lines: string[]; loss: Error | undefined }>
}

type Finish = () => Promise<Error | undefined>

interface Pipe {
  read: number
  write: number
}

/** How long a pipe may stay open after the exit, before it counts as held by a process in the background. */
const LINGER_MS = 100
/** More than an exited child can have left in its pipe. */
const LEFT_BYTES = 2 * 1024 * 1024

export function tapOutput(lineCount: number): Tap {
  const outputs = goToOnePlace() ? [1] : [1, 2]
  const copied = outputs.filter((descriptor) => !isWrittenDirectly(descriptor))
  const pipes = realPipes(copied.length)
  const sizes = outputs.map((descriptor) => fstatSync(descriptor).size)
  const tail = createTail(lineCount)
  let finishers: Finish[] = []

  const targetOf = (descriptor: number): number | 'pipe' => {
    const index = copied.indexOf(Math.min(descriptor, outputs.length))
    return index < 0 ? descriptor : (pipes?.[index]?.write ?? 'pipe')
  }
  const linesInFile = (descriptor: number): Promise<string[]> | string[] =>
    outputs.includes(descriptor) && !copied.includes(descriptor)
      ? linesAdded(descriptor, sizes[descriptor - 1] ?? 0, createTail(lineCount))
      : []
  return {
    stdio: [1, 2].map(targetOf),
    follow(child) {
      for (const { write } of pipes ?? []) closeSync(write)
      finishers = pipes
        ? pipes.map(({ read }, index) => copy(new Socket({ fd: read, writable: false }), copied[index] as number, tail))
        : [child.stdout, child.stderr].flatMap((source, index) => (source ? copy(source, index + 1, tail) : []))
    },
    async finish() {
      const loss = (await Promise.all(finishers.map((finish) => finish()))).find(Boolean)
      return { lines: [...(await linesInFile(1)), ...tail.lines(), ...(await linesInFile(2))].slice(-lineCount), loss }
    },
  }
}

/** The child writes to a file or a device itself, and so meets a full disk itself. Linux lets us read the file later. */
function isWrittenDirectly(descriptor: number): boolean {
  const found = fstatSync(descriptor)
  const isDevice = found.isCharacterDevice() && !isatty(descriptor) && found.rdev !== statSync('/dev/null').rdev
  return isDevice || found.isBlockDevice() || (found.isFile() && process.platform === 'linux')
}

/** The last lines that a file has gained. None for a device, or for a file that this user may only write. */
async function linesAdded(descriptor: number, formerSize: number, tail: Tail): Promise<string[]> {
  const { size } = fstatSync(descriptor)
  if (size <= formerSize) return []
  const range = { start: Math.max(formerSize, size - 3 * KEPT_BYTES), end: size - 1 }
  try {
    for await (const chunk of createReadStream(`/proc/self/fd/${descriptor}`, range)) tail.add(chunk)
    return tail.lines()
  } catch {
    return []
  }
}

/**
 * Whether standard output and error go to the same place. One pipe then serves both, which keeps their lines in order.
 */
function goToOnePlace(): boolean {
  const [output, errors] = [fstatSync(1), fstatSync(2)]
  return output.dev === errors.dev && output.ino === errors.ino
}

/**
 * Makes real pipes, because Node's are sockets, and on Linux `echo > /dev/stderr` fails on a socket. Returns undefined
 * if it cannot.
 */
function realPipes(count: number): Pipe[] | undefined {
  if (process.platform !== 'linux' || count === 0) return undefined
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

/** Starts to copy, with backpressure. Returns the function that finishes the copy. */
function copy(source: Readable, descriptor: number, tail: Tail): Finish {
  const target = descriptor === 1 ? process.stdout : process.stderr
  const closed = new Promise((resolve) => source.on('close', resolve))
  const written = (): Promise<unknown> => new Promise((resolve) => target.write('', resolve))
  let allowance = 0
  let isDiscarding = false
  let failure: Error | undefined
  source.on('data', (chunk: Buffer) => {
    tail.add(chunk)
    if (!isDiscarding && !target.write(chunk) && target.writableLength > allowance) source.pause()
  })
  source.on('error', (error) => (failure = error))
  target.on('drain', () => source.resume())
  target.on('error', (error: NodeJS.ErrnoException) => {
    // When the reader has gone, as `head` does, nothing is lost, and the child gets the broken pipe.
    if (error.code === 'EPIPE' || error.code === 'ECONNRESET') return void source.destroy()
    // Any other failure would not have killed the child. A terminal that was closed gives EIO, and nobody is reading.
    if (error.code !== 'EIO') failure = error
    isDiscarding = true
    source.resume()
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

/**
 * Keeps the pipe open for background processes that the child left, so that they do not get SIGPIPE when nodbell exits.
 */
function handOver(source: Readable, descriptor: number): void {
  source.pause().read()
  spawn('cat', { stdio: [source, descriptor, 'ignore'], detached: true })
    .on('error', () => {})
    .unref()
  source.destroy()
}
