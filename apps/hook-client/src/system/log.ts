import { appendFileSync, renameSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { cut, revealHidden } from '#protocol'
import { stateDir } from './paths.ts'

const ROTATE_BYTES = 1024 * 1024

export const logFile = (): string => join(stateDir(), 'log')

/** Records what happened and why, never what an event said. Does not throw: there is nowhere left to report it. */
export function log(text: string): void {
  try {
    appendRotating(
      logFile(),
      `${new Date().toISOString()} ${revealHidden(cut(text, 1000)).replaceAll('\n', ' ')}`,
      ROTATE_BYTES,
    )
  } catch {}
}

/** Appends a line to a private file, which first moves to `PATH.1` if it has reached `maxBytes`. */
export function appendRotating(path: string, line: string, maxBytes: number): void {
  if (isFull(path, maxBytes)) renameSync(path, `${path}.1`)
  appendFileSync(path, `${line}\n`, { mode: 0o600 })
}

export const isFull = (path: string, maxBytes: number): boolean =>
  (statSync(path, { throwIfNoEntry: false })?.size ?? 0) >= maxBytes
