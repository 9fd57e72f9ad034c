// The life of the link's process: from listening on its socket to ending by itself.
import { once } from 'node:events'
import { rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DAY, MINUTE, pause, SECOND } from '#protocol'
import { version } from '../../../../package.json'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'
import { ifThere } from '../system/processes.ts'
import { clientFile } from '../system/self.ts'
import { onTermination } from '../system/signals.ts'
import { steadyNow } from './clock.ts'
import { clearLeftovers } from './leftovers.ts'
import { type Link, type LinkOptions, openLink } from './link.ts'
import { isSafe, type Place } from './place.ts'
import { scriptRoutes } from './script-routes.ts'
import { createSocketServer, type Routes } from './server.ts'
import { versionOf } from './settings.ts'
import { detach, pidFile } from './start.ts'
import { summaryOf } from './summary.ts'

const IDLE_MS = MINUTE
const LOOK_MS = SECOND
/**
 * The queue folder is rescanned only once in this many checks, because other processes seldom add to it while a link
 * runs.
 */
const QUEUE_LOOKS = 5

export interface Serving extends Pick<LinkOptions, 'attach' | 'launchers'> {
  place: Place
  /** The routes of the agents' adapters. */
  routes(link: Link): Routes
}

/** Why the link ends. Only after `upgraded` does it start another. */
type End = 'idle' | 'unpaired' | 'unreachable' | 'upgraded' | 'signalled'

/** Resolves when the link has ended. Its working directory is the place's folder. */
export async function serve({ place, routes, ...options }: Serving): Promise<void> {
  // One conversation's failure must not end the others.
  process.on('unhandledRejection', (error) => log(describe(error)))
  const umask = process.umask(0o077)
  const link = openLink({ place, ...options })
  const { server, callers } = createSocketServer({
    '/hello': async () => JSON.stringify({ version }),
    '/status': async () => JSON.stringify(summaryOf(link)),
    ...scriptRoutes(link),
    ...routes(link),
  })
  let lastCall = steadyNow()
  server.on('request', () => {
    lastCall = steadyNow()
  })
  link.conversations.restore()
  // Closing a server removes its socket by name, which by then may be a successor's. So this one is never closed.
  await once(server.listen(place.socket), 'listening')
  ifThere(() => writeFileSync(pidFile(place), String(process.pid)))
  // The user's umask is restored, because an agent that the link starts inherits it.
  process.umask(umask)
  process.stdout.on('error', () => {}).write('\n')
  clearLeftovers(place, link.settings.pairing()?.id)
  link.listen()

  const socket = join(place.folder, place.socket)
  const identity = (): string => `${ifThere(() => statSync(socket).ino)} ${versionOf(socket)}`
  const [pairing, own, client] = [link.settings.pairing()?.id, identity(), versionOf(clientFile())]
  const signal = onTermination(undefined)

  function whyEnd(): End | undefined {
    if (identity() !== own || !isSafe(place)) return 'unreachable'
    if (link.settings.pairing()?.id !== pairing) return 'unpaired'
    if (signal.aborted) return 'signalled'
    if (![client, ''].includes(versionOf(clientFile()))) return 'upgraded'
    const waitsForStarts = pairing && link.settings.config()['start-in'].length > 0
    const isWatched = link.conversations.all().some(({ live }) => live.isWatched)
    if (callers() > 0 || link.conversations.isBusy() || isWatched || waitsForStarts) lastCall = steadyNow()
    return steadyNow() - lastCall > (link.outbox.size() > 0 ? DAY : IDLE_MS) ? 'idle' : undefined
  }

  let end: End | undefined
  for (let looks = 0; !end; end = whyEnd()) {
    if (pairing && looks++ % QUEUE_LOOKS === 0) link.notices.adoptQueue()
    link.conversations.followSettings()
    await pause(LOOK_MS, signal).catch(() => {})
  }
  if (identity() === own) rmSync(socket, { force: true })
  server.closeAllConnections()
  if (end === 'signalled') await link.outbox.drain(SECOND)
  // A link that replaces this one has the same id, so this one tells the relay that it is offline only if none will.
  await link.close(end !== 'upgraded' && ifThere(() => statSync(socket)) === undefined)
  if (end === 'upgraded') detach(['link', '--start'], place.folder)
}
