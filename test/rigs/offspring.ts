// Finds what a sandbox's processes have started in turn. It needs /proc; elsewhere only the roots are found.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'

/** A process can end between any two looks at it, and another user's cannot be looked at. */
function ifThere<T>(look: () => T): T | undefined {
  try {
    return look()
  } catch {
    return undefined
  }
}

export function childrenOf(pid: number): number[] {
  const threads = ifThere(() => readdirSync(`/proc/${pid}/task`)) ?? []
  return threads
    .flatMap(
      (thread) => ifThere(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g)) ?? [],
    )
    .map(Number)
}

/** Both conditions, so that the shell of someone who is looking around in the sandbox is spared. */
function livesIn(folder: string, pid: number): boolean {
  const inside = ifThere(() => `${readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${folder}/`))
  return Boolean(inside && ifThere(() => readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${folder}/`)))
}

/** `roots`, the orphans whose working folder and HOME are in `folder`, and all their descendants. */
export function offspringOf(roots: number[], folder: string): number[] {
  const all = (ifThere(() => readdirSync('/proc')) ?? []).map(Number).filter(Number.isInteger)
  const ours = new Set([...roots, ...all.filter((pid) => livesIn(folder, pid))])
  for (const pid of ours) for (const child of childrenOf(pid)) ours.add(child)
  return [...ours]
}

export function killOffspring(roots: number[], folder: string): void {
  for (const pid of offspringOf(roots, folder)) ifThere(() => process.kill(pid, 'SIGKILL'))
}
