// Which files a device may read. The agent may have been tricked into naming any path, so naming one does not make it
// safe.
import { lstat, readlink, realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { sep } from 'node:path'
import { isSecret } from '#risk'
import { within } from '../../risk/path.ts'
import { realPath } from '../../system/files.ts'
import { configDir, dataDir, ownStateDir, stateDir } from '../../system/paths.ts'
import { readAt, withRegularFile } from '../../system/regular-file.ts'
import type { Conversation } from '../conversation.ts'
import { Refusal } from '../instructions/handlers.ts'

export type Project = Pick<Conversation, 'origin' | 'controls'>

/** Whether a device may read what is at this path, which has no symbolic link in it. */
export type Bounds = (path: string) => boolean

/** These folders hold settings with tokens in them, wherever they are. */
const PRIVATE_NAMES = ['.git', '.claude', '.codex', '.gemini']

/**
 * Matches a private key or an exported pairing in a file, a JSON string or a diff, but not code that only mentions the
 * PEM header.
 */
const KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\\[rn]|[\s+-]){1,80}(?:[\w+/]{40}|Proc-Type|Version|Comment)|nodbell-secret-[\w-]{40}/
const KEY_BYTES = 512
const SCAN_BYTES = 64 * 1024

export function holdsKey(content: Buffer): boolean {
  for (let start = 0; start < content.length; start += SCAN_BYTES) {
    if (KEY.test(content.toString('latin1', start, start + SCAN_BYTES + KEY_BYTES))) return true
  }
  return false
}

export function boundsOf({ origin, controls }: Project): Bounds {
  // Forbidden paths are compared in lower case, because some file systems ignore case.
  const closedForm = (path: string): string => realPath(path).toLowerCase()
  const ofAgents = [origin.env, process.env].flatMap((env) => [env.CLAUDE_CONFIG_DIR, env.CODEX_HOME])
  const closed = [configDir(), dataDir(), ownStateDir(), stateDir(), ...ofAgents].flatMap((folder) =>
    folder ? closedForm(folder) : [],
  )
  const home = closedForm(homedir())
  const open = [realPath(origin.root), controls.temporaryFolder?.()].flatMap((folder) => folder ?? [])
  return (path) => {
    const lower = path.toLowerCase()
    const inner = open.map((folder) => within(folder, path)).find((found) => found !== undefined)
    if (inner === undefined || isSecret(path) || within(home, lower)?.startsWith('.')) return false
    if (closed.some((folder) => within(folder, lower) !== undefined)) return false
    return !inner
      .toLowerCase()
      .split(sep)
      .some((name) => PRIVATE_NAMES.includes(name))
  }
}

/** Reads a part of a file. Throws a `Refusal` if that holds a key, or the file has become shorter. */
export type Reader = (start: number, end: number) => Promise<Buffer>

/**
 * Calls `use` with the open file and its size when it was opened, so that reading a growing file ends. Throws a
 * `Refusal` for a file that is forbidden, missing, not a regular file, or larger than `mostBytes`.
 */
export async function withFileWithin<T extends object>(
  bounds: Bounds,
  path: string,
  mostBytes: number,
  use: (read: Reader, size: number) => Promise<T>,
): Promise<T> {
  const resolved = realPath(path)
  if (!bounds(resolved) || isSecret(path)) throw new Refusal('forbidden_path')
  if (!(await lstat(resolved).catch(() => undefined))?.isFile()) throw new Refusal('not_found')
  const result = await withRegularFile(resolved, async (file, size) => {
    // A folder in the path may have been replaced by a symbolic link since the check. Linux reports the open file's
    // real path. On other systems the path is resolved again.
    const actual = await (process.platform === 'linux' ? readlink(`/proc/self/fd/${file.fd}`) : realpath(resolved))
    const [opened, named] = await Promise.all([file.stat(), stat(actual).catch(() => undefined)])
    if (opened.ino !== named?.ino || opened.dev !== named.dev) return undefined
    // A file with a second hard link could be a forbidden file under another name.
    if (!bounds(actual) || opened.nlink > 1) throw new Refusal('forbidden_path')
    if (size > mostBytes) throw new Refusal('too_large')
    return use(async (start, end) => {
      const part = await readAt(file, Buffer.allocUnsafe(end - start + KEY_BYTES), start)
      if (holdsKey(part)) throw new Refusal('forbidden_path')
      if (part.length < end - start) throw new Refusal('not_found')
      return part.subarray(0, end - start)
    }, size)
  })
  if (!result) throw new Refusal('not_found')
  return result
}
