// A notice's files wait on disk until the relay has the notice, so that they outlast an outage as it does.
import { rmSync, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { type Bytes, describeFile, type EventDraft, type FileRef, HOUR, limits, uploadFile } from '#protocol'
import type { Machine } from '../../machine/machine.ts'
import { machineStateDir } from '../../machine/store.ts'
import { list, replaceFile } from '../../system/files.ts'
import { Problem } from '../../system/problem.ts'
import { queuedFiles, readQueued } from '../queue.ts'
import { words } from '../words.ts'

export interface Attachment {
  name: string
  bytes: Bytes
}

const spoolDir = (machine: string): string => join(machineStateDir(machine), 'files')

/**
 * Saves the files, and resolves to their references for the notice's body. Throws a `Problem` when too much is already
 * waiting.
 */
export async function spool(machine: string, attachments: Attachment[]): Promise<FileRef[]> {
  const files = await Promise.all(attachments.map(({ bytes, name }) => describeFile(bytes, name)))
  if (files.reduce((sum, { size }) => sum + size, sweepSpool(machine)) > limits.queuedFileBytes)
    throw new Problem(words.spoolFull)
  for (const [index, { id }] of files.entries()) {
    replaceFile(join(spoolDir(machine), id), (attachments[index] as Attachment).bytes, { durable: true })
  }
  return files
}

/** Removes the files that a killed process has left without their notice, and returns the size of the rest. */
export function sweepSpool(machine: string): number {
  const queued = queuedFiles(machine).flatMap((path) => {
    const item = readQueued(path)
    return item && 'notice' in item ? (item.notice.body.files ?? []).map(({ id }) => id) : []
  })
  let bytes = 0
  for (const id of list(spoolDir(machine))) {
    const { size = 0, mtimeMs = 0 } = statSync(join(spoolDir(machine), id), { throwIfNoEntry: false }) ?? {}
    if (queued.includes(id) || Date.now() - mtimeMs < HOUR) bytes += size
    else unspool(machine, [{ id }])
  }
  return bytes
}

/** A file that is no longer there has been sent by another process, and must not hold back its notice in any case. */
export async function uploadSpooled(machine: Machine, { id, body }: EventDraft, signal: AbortSignal): Promise<void> {
  for (const file of body.files ?? []) {
    const bytes = await readFile(join(spoolDir(machine.self.id), file.id)).catch(() => undefined)
    if (bytes) await uploadFile(machine, file, bytes, { event: id, signal })
  }
}

export function unspool(machine: string, files: Pick<FileRef, 'id'>[]): void {
  for (const { id } of files) rmSync(join(spoolDir(machine), id), { force: true })
}
