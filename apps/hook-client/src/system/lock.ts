import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { log } from './log.ts'
import { stateDir } from './paths.ts'
import { Problem } from './problem.ts'
import { words } from './words.ts'

/** A holder renews its lock every second. One that has not done so for this long is taken to be dead. */
const STALE_MS = 3000
const GIVE_UP_MS = 30_000
const LONGEST_PAUSE_MS = 200

type Release = () => Promise<void>

/**
 * Runs `work` while no other caller, in any process, holds the lock for `path`. The lock is the folder `PATH.lock`, and
 * `path` itself need not exist. `work` must not block the event loop for seconds, or take the same lock again.
 * Throws a `Problem` if a living holder keeps the lock for half a minute.
 */
export async function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  const deadline = performance.now() + GIVE_UP_MS
  for (let pause = 10; performance.now() < deadline; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const release = await tryLockAlone(path)
    if (release) return (async () => work())().finally(release)
    await sleep(pause * Math.random())
  }
  throw new Problem(words.locked(path))
}

/** Whether a living process holds the lock for `path`. */
export async function isLocked(path: string): Promise<boolean> {
  return (await import('proper-lockfile')).check(path, { realpath: false, stale: STALE_MS })
}

/** One lock for every edit of a file that commands read, change and write back: settings, and the pairing. */
export function withSettingsLock<T>(work: () => T | Promise<T>): Promise<T> {
  return withLock(join(stateDir(), 'settings'), work)
}

/**
 * Contenders try one at a time. Otherwise two could find the same stale lock, and the slower would remove the faster
 * one's new lock.
 */
async function tryLockAlone(path: string): Promise<Release | undefined> {
  const endTurn = await tryLock(`${path}.turn`)
  return endTurn && tryLock(path).finally(endTurn)
}

async function tryLock(path: string): Promise<Release | undefined> {
  // The library installs signal handlers when it is loaded, so only a process that takes a lock loads it.
  const { lock } = await import('proper-lockfile')
  const report = (error: Error): void => log(`lock ${path}: ${error.message}`)
  try {
    const release = await lock(path, { realpath: false, stale: STALE_MS, update: 1000, onCompromised: report })
    return () => release().catch(report)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ELOCKED') return undefined
    throw error
  }
}
