import { linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { randomId } from '#protocol'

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

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined
    throw error
  }
}
