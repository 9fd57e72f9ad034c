// What a process costs, from Linux's /proc.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { childrenOf } from '../../test/rigs/offspring.ts'

const TICK_MS = 10

/** The fields after the program's name, which may hold spaces. The first is number 3 in proc(5). */
const statOf = (pid: number): number[] =>
  readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ')
    .map(Number)

export const parentOf = (pid: number): number => statOf(pid)[1] as number

/** User and system time so far, with that of all its descendants, living or ended. */
export function cpuMs(pid: number): number {
  const ticks = statOf(pid).slice(11, 15)
  return [...ticks.map((tick) => tick * TICK_MS), ...childrenOf(pid).map(cpuMs)].reduce((total, ms) => total + ms)
}

/** Returns a function that tells how many milliseconds of CPU these processes have used since. */
export function cpuMeter(...pids: number[]): () => number {
  const read = (): number => pids.reduce((total, pid) => total + cpuMs(pid), 0)
  const before = read()
  return () => read() - before
}

function megabytes(file: string, field: string): number {
  return (Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(readFileSync(file, 'utf8'))?.[1]) * 1024) / 1e6
}

export const residentMb = (pid: number): number => megabytes(`/proc/${pid}/status`, 'VmRSS')

/** Returns a function that tells the most that has been resident since. */
export function peakMb(pid: number): () => number {
  writeFileSync(`/proc/${pid}/clear_refs`, '5')
  return () => megabytes(`/proc/${pid}/status`, 'VmHWM')
}

/** Resident memory, with each shared page divided among the processes that share it. */
export const proportionalMb = (pid: number): number => megabytes(`/proc/${pid}/smaps_rollup`, 'Pss')

/** Its connections, and a few files. */
export const descriptorsOf = (pid: number): number => readdirSync(`/proc/${pid}/fd`).length
