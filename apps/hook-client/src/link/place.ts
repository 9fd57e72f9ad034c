// Where a link's socket and notes are. The launcher's shell finds the same folder, so the two must change together.
import { lstatSync, mkdirSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { log } from '../system/log.ts'
import { ownStateDir } from '../system/paths.ts'
import { words } from './words.ts'

/** The name by which thin hooks reach the link that was started last. It is a symbolic link to that link's socket. */
export const SHARED_SOCKET = 'socket'

export interface Place {
  /** One for each user and host. */
  folder: string
  /** The names of this pairing's socket and notes in it. */
  socket: string
  notes: string
}

/** `machine` is the id of the pairing, or undefined for a link that serves only the desktop. */
export function placeOf(machine: string | undefined): Place {
  const name = machine ?? 'unpaired'
  const folder = join(ownStateDir(), 'links', process.env.NODBELL_HOST || hostname())
  return { folder, socket: `${name}.sock`, notes: join(folder, name) }
}

/**
 * Whether the socket's folder is private to this user. That matters because whoever listens on the socket can approve
 * requests.
 */
export function isSafe({ folder }: Place): boolean {
  try {
    const found = lstatSync(folder)
    return found.isDirectory() && found.uid === process.getuid?.() && (found.mode & 0o077) === 0
  } catch {
    return false
  }
}

/** Makes the folder if need be. False where there can be no link, as on a read-only home. */
export function prepare(place: Place): boolean {
  try {
    mkdirSync(place.folder, { recursive: true, mode: 0o700 })
    if (isSafe(place)) mkdirSync(place.notes, { recursive: true, mode: 0o700 })
    else log(words.unsafeFolder(place.folder))
    return isSafe(place)
  } catch {
    return false
  }
}
