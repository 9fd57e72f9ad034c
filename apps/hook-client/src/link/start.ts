// Starting the link on demand, and the process that finishes a script's queue.
import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import * as v from 'valibot'
import { SECOND } from '#protocol'
import { version } from '../../../../package.json'
import { readText } from '../system/files.ts'
import { withLock } from '../system/lock.ts'
import { log } from '../system/log.ts'
import { commandLineOf, ifThere } from '../system/processes.ts'
import { clientCommand } from '../system/self.ts'
import { isAtLeast } from '../system/versions.ts'
import { callLink } from './client.ts'
import { linkEnvironment } from './environment.ts'
import { type Place, prepare, SHARED_SOCKET } from './place.ts'
import { words } from './words.ts'

const START_MS = 15 * SECOND

const Greeting = v.pipe(v.string(), v.parseJson(), v.object({ version: v.string() }))

export const pidFile = (place: Place): string => join(place.notes, 'pid')

/** Starts a link if necessary. Resolves to whether one that is no older than this client is now running. */
export async function startLink(place: Place): Promise<boolean> {
  if (!prepare(place)) return false
  const isUp = (await answers(place)) === true || (await withLock(join(place.notes, 'start'), () => replace(place)))
  if (isUp) pointThinHooksAt(place)
  return isUp
}

/** Resolves to true if a current link responds, false if an older one does, and undefined if none does. */
async function answers(place: Place): Promise<boolean | undefined> {
  const greeting = v.safeParse(Greeting, await callLink(place, '/hello', ''))
  return greeting.success ? isAtLeast(greeting.output.version, version) : undefined
}

/** Ending a link loses nothing: its queue and conversations are on disk, and its callers come back by themselves. */
async function replace(place: Place): Promise<boolean> {
  if (await answers(place)) return true
  // An id may begin with a dash, so it must not be an argument of its own.
  const serving = `--serve=${place.socket}`
  const pid = Number(readText(pidFile(place)))
  if (pid && commandLineOf(pid)?.join(' ').includes(` link ${serving}`)) ifThere(() => process.kill(pid, 'SIGKILL'))
  rmSync(join(place.folder, place.socket), { force: true })
  const link = detach(['link', serving], place.folder, 'pipe')
  const ready = link.stdout as NonNullable<ChildProcess['stdout']>
  const signal = AbortSignal.timeout(START_MS)
  const said = await Promise.race([once(ready, 'data', { signal }), once(ready, 'end').then(() => {})]).catch(() => {})
  ready.destroy()
  if (!said) log(words.didNotStart)
  return said !== undefined
}

function pointThinHooksAt({ folder, socket }: Place): void {
  const [shared, draft] = [join(folder, SHARED_SOCKET), join(folder, `${process.pid}.tmp`)]
  if (ifThere(() => readlinkSync(shared)) === socket) return
  rmSync(draft, { force: true })
  symlinkSync(socket, draft)
  renameSync(draft, shared)
}

/** Starts this client as a detached process, without this one's terminal, file descriptors or secrets. */
export function detach(args: string[], cwd: string, stdout: 'pipe' | 'ignore' = 'ignore'): ChildProcess {
  // Node lets a child inherit high descriptors, such as the one that a script holds a lock with.
  const inherited = (ifThere(() => readdirSync('/dev/fd')) ?? []).map(Number)
  const nothing = openSync('/dev/null', 'r')
  const further = Array.from({ length: Math.max(2, ...inherited) - 2 }, (_, index) =>
    inherited.includes(index + 3) ? nothing : ('ignore' as const),
  )
  const [program, ...first] = clientCommand()
  const env = linkEnvironment(process.env)
  const child = spawn(program, [...first, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', stdout, 'ignore', ...further],
  })
  child.on('error', () => {}).unref()
  closeSync(nothing)
  return child
}
