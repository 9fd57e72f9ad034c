// Runs the link's code inside a hook or a script when no link is running. If notices are still queued at the end, it
// starts a background process to send them.
import { once } from 'node:events'
import { join } from 'node:path'
import { DAY, SECOND } from '#protocol'
import { machineStateDir } from '../machine/store.ts'
import { isLocked, withLock } from '../system/lock.ts'
import { ifThere } from '../system/processes.ts'
import { steadyNow } from './clock.ts'
import { type Link, type LinkOptions, openLink } from './link.ts'
import { queuedFiles } from './queue.ts'
import { scriptRoutes } from './script-routes.ts'
import type { Route } from './server.ts'
import { detach } from './start.ts'

/**
 * How long to wait for the last receipt to be sent. It is short, because an agent acts on a decision only when its hook
 * exits.
 */
const LAST_WORDS_MS = 0.8 * SECOND

const lockOf = (machine: string): string => join(machineStateDir(machine), 'queue')

/** Runs `work` with a link inside this process. Rejects with the signal's reason if the signal aborts first. */
export async function withOwnLink<T>(
  work: (link: Link) => Promise<T>,
  signal?: AbortSignal,
  options?: LinkOptions,
): Promise<T> {
  const link = openLink(options)
  // Nothing else keeps the process alive while it only waits for a time or a signal.
  const alive = setInterval(() => {}, DAY)
  try {
    const interrupted = signal && once(signal, 'abort').then(() => Promise.reject<T>(signal.reason))
    return await Promise.race([work(link), ...(interrupted ? [interrupted] : [])])
  } finally {
    link.conversations.stop(true)
    if (link.health.outageMs() === 0) await link.outbox.drain(LAST_WORDS_MS)
    await link.close(true)
    clearInterval(alive)
    const machine = link.settings.pairing()?.id
    if (machine && queuedFiles(machine).length > 0 && !(await isLocked(lockOf(machine)))) {
      detach(['link', '--drain'], machineStateDir(machine))
    }
  }
}

/** Serves one call of a script's, as a running link would. */
export function callAlone(path: string, body: string, signal: AbortSignal | undefined): Promise<string> {
  const call = { body, signal: signal ?? new AbortController().signal, begin() {} }
  return withOwnLink((link) => (scriptRoutes(link)[path] as Route)(call), signal)
}

/** Sends the queue, until it is empty, the machine is unpaired, or a day has passed. */
export async function drainQueue(): Promise<void> {
  const link = openLink()
  const machine = link.settings.pairing()?.id
  const giveUpAt = steadyNow() + DAY
  const hasWork = (id: string): boolean =>
    link.settings.pairing()?.id === id && steadyNow() < giveUpAt && (ifThere(() => queuedFiles(id).length) ?? 0) > 0
  // The queue is checked again after the lock is released, because a script may have added to it while the lock was
  // held.
  while (machine && hasWork(machine) && !(await isLocked(lockOf(machine)))) {
    await withLock(lockOf(machine), async () => {
      while (hasWork(machine)) {
        link.notices.adoptQueue()
        await link.outbox.drain(SECOND)
      }
    })
  }
  await link.close(false)
}
