// What an agent does not tell its hooks about itself, read from the system: from /proc on Linux, and from ps elsewhere.
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs'
import { basename } from 'node:path'

const hasProc = process.platform === 'linux'

/**
 * Returns the result of a query of the system, or undefined if it throws. A process or a file can disappear at any
 * moment.
 */
export function ifThere<T>(look: () => T): T | undefined {
  try {
    return look()
  } catch {
    return undefined
  }
}

const ps = (...args: string[]): string =>
  process.getBuiltinModule('node:child_process').execFileSync('/bin/ps', args, { encoding: 'utf8' }).trim()

/** Undefined once the process has ended. Without /proc, an argument with spaces counts as several. */
export function commandLineOf(pid: number): string[] | undefined {
  const words = ifThere(() =>
    hasProc ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0') : ps('-o', 'args=', '-p', `${pid}`).split(' '),
  )
  return words?.[0] ? words : undefined
}

/** The terminal that the process reads from. */
export function terminalOf(pid: number): string | undefined {
  const path = ifThere(() => (hasProc ? readlinkSync(`/proc/${pid}/fd/0`) : `/dev/${ps('-o', 'tty=', '-p', `${pid}`)}`))
  return path && /^\/dev\/(pts\/|tty\w)/.test(path) ? path : undefined
}

/** The fields of /proc/PID/stat that follow the name, or the first six of them from ps. */
function statOf(pid: number): string[] | undefined {
  return ifThere(() =>
    hasProc
      ? (readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1) as string).split(' ')
      : ps('-o', 'state=,ppid=,pgid=,sess=,tty=,tpgid=', '-p', `${pid}`).split(/ +/),
  )
}

/** Tells a process from a later one with the same id, where /proc has its start time. Undefined once it has ended. */
export function identityOf(pid: number): string | undefined {
  if (!hasProc) return pid > 0 && ifThere(() => process.kill(pid, 0)) ? String(pid) : undefined
  const fields = statOf(pid)
  return fields && fields[0] !== 'Z' ? `${pid} ${fields[19]}` : undefined
}

export const isAlive = (pid: number): boolean => identityOf(pid) !== undefined

/** Whether it has been stopped, as by Ctrl-Z, and may go on later. */
export const isSuspended = (pid: number): boolean => statOf(pid)?.[0]?.startsWith('T') === true

/** Its parent, that one's parent, and so on. */
export function ancestorsOf(pid: number): number[] {
  const parent = Number(statOf(pid)?.[1])
  return parent > 1 ? [parent, ...ancestorsOf(parent)] : []
}

/** The process's group, and the group that its terminal's keys go to. */
export function groupsOf(pid: number): { group: string; foreground: string } | undefined {
  const fields = statOf(pid)
  return fields && { group: fields[2] as string, foreground: fields[5] as string }
}

/** A process's working directory. Undefined on systems without /proc. */
export const directoryOf = (pid: number): string | undefined => ifThere(() => readlinkSync(`/proc/${pid}/cwd`))

/** The children of a process's main thread. It needs /proc, and is cheap enough to call several times a second. */
export function childrenOf(pid: number): number[] {
  return (ifThere(() => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g)) ?? []).map(Number)
}

/** This user's processes whose program name begins with `name`. */
export function processesNamed(name: string): number[] {
  const uid = process.getuid?.()
  if (!hasProc) {
    const rows = ifThere(() => [...ps('-x', '-o', 'pid=,comm=').matchAll(/^ *(\d+) (.+)$/gm)]) ?? []
    return rows.filter(([, , path = '']) => basename(path).startsWith(name)).map(([, pid]) => Number(pid))
  }
  const isWanted = (pid: number): boolean =>
    readFileSync(`/proc/${pid}/comm`, 'utf8').startsWith(name) && statSync(`/proc/${pid}`).uid === uid
  return (ifThere(() => readdirSync('/proc')) ?? []).map(Number).filter((pid) => pid && ifThere(() => isWanted(pid)))
}
