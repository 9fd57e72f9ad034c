import { accessSync, constants, lstatSync, mkdirSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'

function directory(variable: string, fallback: string): string {
  const { NODBELL_HOME, [variable]: base } = process.env
  if (NODBELL_HOME) return resolve(NODBELL_HOME)
  return join(base && isAbsolute(base) ? base : join(homedir(), fallback), 'nodbell')
}

/** What the user may edit. */
export const configDir = (): string => directory('XDG_CONFIG_HOME', '.config')

/** What must be kept: the pairing, the roster and the installed client. */
export const dataDir = (): string => directory('XDG_DATA_HOME', '.local/share')

/** The state folder that the user's settings name. It may not exist, or be read-only. */
export const ownStateDir = (): string => directory('XDG_STATE_HOME', '.local/state')

/** Where the client writes as it runs: the log, the session, the queue. It exists, and can be written to. */
export const stateDir = (): string => writable(ownStateDir())

/** The directory, made if need be. On a read-only home, a private one among the temporary files takes its place. */
export function writable(preferred: string): string {
  try {
    mkdirSync(preferred, { recursive: true, mode: 0o700 })
    accessSync(preferred, constants.W_OK)
    return preferred
  } catch (error) {
    const uid = process.getuid?.()
    const spare = join(process.env.XDG_RUNTIME_DIR || tmpdir(), `nodbell-${uid}`)
    mkdirSync(spare, { recursive: true, mode: 0o700 })
    // Another user may have made it first, to feed us a roster of their own.
    const found = lstatSync(spare)
    if (!found.isDirectory() || found.uid !== uid || found.mode & 0o077) throw error
    return spare
  }
}
