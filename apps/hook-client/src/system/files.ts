import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, isAbsolute, join, resolve, sep } from 'node:path'
import { MINUTE, randomId } from '#protocol'

/** The kernel's own limit. */
const MAX_LINKS = 40

/** The file's text without a byte order mark, or undefined if there is no such file. Any other failure throws. */
export function readText(path: string): string | undefined {
  return unlessMissing(() => new TextDecoder().decode(readFileSync(path)))
}

/** The names in a directory, sorted; none if there is no such directory. */
export function list(path: string): string[] {
  return (unlessMissing(() => readdirSync(path)) ?? []).filter((name) => !name.endsWith('.tmp')).sort()
}

export interface Writing {
  /** Private by default. */
  mode?: number
  /** Whether it must survive a power cut. */
  durable?: boolean
}

/** Puts the whole file in place at once, so that no reader sees a part of it. */
export function replaceFile(path: string, content: string | Uint8Array, writing: Writing = {}): void {
  throughDraft(path, content, writing, renameSync)
}

/** As `replaceFile`, for a file that the user owns: a link to it stays a link, and it keeps its mode and its owner. */
export function rewriteFile(path: string, content: string, modeIfNew = 0o600): void {
  const target = realPath(path)
  const found = statSync(target, { throwIfNoEntry: false })
  // A rename would replace even a file that the user has made read-only.
  if (found) accessSync(target, constants.W_OK)
  replaceFile(target, content, { mode: found?.mode ?? modeIfNew, durable: true })
  if (!found) return
  if (process.getuid?.() === 0) chownSync(target, found.uid, found.gid)
  chmodSync(target, found.mode)
}

/** As `replaceFile`, but leaves an existing file alone, even on NFS. Returns whether it wrote. */
export function createFile(path: string, content: string, writing: Writing = {}): boolean {
  try {
    throughDraft(path, content, writing, linkSync)
    return true
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false
    throw error
  }
}

function throughDraft(
  path: string,
  content: string | Uint8Array,
  { mode = 0o600, durable = false }: Writing,
  place: (draft: string, path: string) => void,
): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  const draft = `${path}.${randomId()}.tmp`
  try {
    writeFileSync(draft, content, { mode, flush: durable })
    place(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
}

/**
 * Removes the half-written files that killed processes have left in a folder or below it. One that is less than a minute
 * old stays, because another process may still be writing it.
 */
export function removeOldDrafts(folder: string): void {
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    const draft = name.endsWith('.tmp') && lstatSync(join(folder, name), { throwIfNoEntry: false })
    if (draft && Date.now() - draft.mtimeMs > MINUTE) rmSync(join(folder, name), { force: true })
  }
}

/** The path with every symbolic link followed. Unlike `fs.realpath`, it also works for a file yet to be made. */
export function realPath(path: string): string {
  const pending = (isAbsolute(path) ? path : resolve(path)).split(sep).reverse()
  let reached: string = sep
  let links = 0
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    const next = name === '..' ? dirname(reached) : join(reached, name)
    let target: string | undefined
    try {
      target = lstatSync(next).isSymbolicLink() ? readlinkSync(next) : undefined
    } catch {
      return resolve(next, `.${sep}${pending.reverse().join(sep)}`)
    }
    if (target === undefined || ++links > MAX_LINKS) reached = next
    else {
      if (isAbsolute(target)) reached = sep
      pending.push(...target.split(sep).reverse())
    }
  }
  return reached
}

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined
    throw error
  }
}
