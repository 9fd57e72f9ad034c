// A file on its way from a project to a device.
import { createHash } from 'node:crypto'
import { homedir } from 'node:os'
import { basename, isAbsolute, sep } from 'node:path'
import { type FileRef, limits, newFile, uploadParts } from '#protocol'
import type { Machine } from '../../machine/machine.ts'
import type { Conversation } from '../conversation.ts'
import { Refusal } from '../instructions/handlers.ts'
import { boundsOf, withFileWithin } from './bounds.ts'
import { findChanged } from './changes.ts'
import { hasNamed } from './named.ts'

/** `searching` ends the search for the path among the changes and in the transcript. */
export async function sendFile(
  machine: Machine,
  conversation: Conversation,
  path: string,
  searching: AbortSignal,
): Promise<FileRef> {
  const found = (await findChanged(conversation, path, searching)) ?? (await findNamed(conversation, path, searching))
  return withFileWithin(boundsOf(conversation), found, limits.fileBytes, async (read, size) => {
    const [file, hash] = [newFile(size, basename(found)), createHash('sha256')]
    await uploadParts(machine, file, async (start, end) => {
      const part = await read(start, end)
      hash.update(part)
      return part
    })
    return { ...file, hash: hash.digest('base64url') }
  })
}

async function findNamed(conversation: Conversation, path: string, signal: AbortSignal): Promise<string> {
  if (path.includes('\0') || !(await hasNamed(conversation, path, signal))) throw new Refusal('forbidden_path')
  if (path.startsWith('~/')) return homedir() + path.slice(1)
  return isAbsolute(path) ? path : conversation.origin.root + sep + path
}
