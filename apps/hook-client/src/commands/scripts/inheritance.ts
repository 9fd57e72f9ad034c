// What a command would have inherited from its caller, and Node does not pass on by itself.
import { fstatSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { constants } from 'node:os'
import { basename } from 'node:path'
import { ifThere } from '../../system/processes.ts'

/** The signals that end a program and that its caller may send, or may have told it to ignore. */
export const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const
export type Signal = (typeof SIGNALS)[number]

const shortName = (signal: Signal): string => signal.slice(3)

/** For the launcher. A shell cannot trap a signal that was ignored when it started, so this lists all the others. */
export const LIST_HEEDED_SIGNALS = `[ "$1" != run ] || export NODBELL_HEEDED_SIGNALS="$(/bin/sh -c \\
  'echo -; for s in ${SIGNALS.map(shortName).join(' ')}; do trap "echo $s" $s; kill -s $s $$; done')"`

export interface Inheritance {
  ignored: Signal[]
  /** The open descriptors after standard error. */
  descriptors: number[]
}

/**
 * Must be called before this process opens any file. From then on, it ignores the signals that its caller had set to be
 * ignored.
 */
export function takeInheritance(): Inheritance {
  const inheritance = { descriptors: inheritedDescriptors(), ignored: ignoredSignals() }
  for (const signal of inheritance.ignored) process.on(signal, () => {})
  delete process.env.NODBELL_HEEDED_SIGNALS
  return inheritance
}

/** The command line that starts a program with these signals ignored. */
export function ignoring(ignored: Signal[], argv: string[]): string[] {
  if (ignored.length === 0) return argv
  // Debian's sh would drop the functions that bash has exported.
  const shell = ifThere(() => statSync('/bin/bash')) ? ['/bin/bash', '--posix'] : ['/bin/sh']
  return [...shell, '-c', `trap '' ${ignored.map(shortName).join(' ')}; exec "$@"`, 'nodbell', ...argv]
}

/**
 * Node resets every signal before any script runs, so the launcher records the ignored ones first. Without the
 * launcher, only an ignored SIGHUP can be inferred: the shell names `nohup` as the program that it started, or the
 * parent ignores SIGHUP too.
 */
function ignoredSignals(): Signal[] {
  const heeded = process.env.NODBELL_HEEDED_SIGNALS?.split('\n')
  if (heeded) return SIGNALS.filter((signal) => !heeded.includes(shortName(signal)))
  const status = ifThere(() => readFileSync(`/proc/${process.ppid}/status`, 'utf8'))
  const parentIgnores = BigInt(`0x${status?.match(/^SigIgn:\s*(\w+)/m)?.[1] ?? 0}`)
  const isInherited = ((parentIgnores >> BigInt(constants.signals.SIGHUP - 1)) & 1n) === 1n
  return isInherited || basename(process.env._ ?? '') === 'nohup' ? ['SIGHUP'] : []
}

/** Leaves out Node's own: its event queues, which have no file type, and the pipes of which only it holds both ends. */
function inheritedDescriptors(): number[] {
  const open = (ifThere(() => readdirSync('/dev/fd')) ?? []).map(Number).flatMap((number) => {
    const found = number > 2 && ifThere(() => ({ file: fstatSync(number), end: lstatSync(`/dev/fd/${number}`).mode }))
    return found && found.file.mode & 0o170000 ? { number, ...found } : []
  })
  const isOwnPipe = ({ number, file, end }: (typeof open)[number]): boolean =>
    file.isFIFO() &&
    open.some((other) => other.file.ino === file.ino && other.end !== end) &&
    ifThere(() => statSync(`/proc/${process.ppid}/fd/${number}`).ino) !== file.ino
  return open.filter((descriptor) => !isOwnPipe(descriptor)).map(({ number }) => number)
}
