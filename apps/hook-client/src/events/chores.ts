// Work on the queue that one process does for all. After an outage, every hook would otherwise send the whole of it,
// and the repeats would use up the machine's rate. Two that start at the same moment both do it, which is harmless.
import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Machine } from '../machine/machine.ts'
import { machineStateDir } from '../machine/store.ts'
import { readText, replaceFile } from '../system/files.ts'
import { isAlive } from '../system/signals.ts'

/** `sending` is one pass over the queue, and `retrying` goes on until it is empty. */
export type Chore = 'sending' | 'retrying'

/** The longest that a chore takes. An older mark names a process id that may be another's by now. */
export const CHORE_MS = 5 * 60_000

const markOf = (machine: Machine, chore: Chore): string => join(machineStateDir(machine.self.id), chore)

export function isTaken(machine: Machine, chore: Chore): boolean {
  const mark = markOf(machine, chore)
  const since = statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0
  const pid = Math.abs(Date.now() - since) < CHORE_MS && Number(readText(mark))
  return !!pid && isAlive(pid)
}

/** Does the work, unless a process is at it already. */
export async function takeChore(machine: Machine, chore: Chore, work: () => Promise<void>): Promise<void> {
  if (isTaken(machine, chore)) return
  try {
    replaceFile(markOf(machine, chore), String(process.pid))
  } catch {
    // On a full disk the work goes unmarked, and makes room.
  }
  await work().finally(() => rmSync(markOf(machine, chore), { force: true }))
}
