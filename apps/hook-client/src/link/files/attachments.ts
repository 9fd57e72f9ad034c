// The files that come with a message. Each message's are in a private folder, until the conversation ends.
import { createHash, randomBytes } from 'node:crypto'
import { rmSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { api, attachmentLine, downloadParts, type FileRef, hasCode, limits, NodbellError, SECOND } from '#protocol'
import type { Machine } from '../../machine/machine.ts'
import { noResponse } from '../../machine/network.ts'
import { ifThere } from '../../system/processes.ts'
import { takeTurns } from '../../system/turns.ts'
import type { Origin } from '../agent.ts'
import { Refusal } from '../instructions/handlers.ts'
import type { Services } from '../services.ts'

const NOTE = 'attachments'

/** The download has a deadline, or the relay could choose when a message arrives by holding back its files. */
const PATIENCE_MS = 30 * SECOND
const SLOWEST_BYTES_PER_MS = 100

/** One download at a time, so that the link's memory has a bound. */
const downloading = takeTurns(limits.queuedMessages, () => new Refusal('too_many'))

/**
 * Saves the files, and has `tell` give the agent the lines that name them. If that fails, they are removed again.
 * `parent` is a folder that the agent reads without asking.
 */
export async function withAttachments(
  { settings, notes, background }: Services,
  { conversation }: Origin,
  parent: string | undefined,
  files: FileRef[],
  tell: (lines: string) => Promise<void>,
): Promise<void> {
  const machine = await settings.machine()
  // The folder is recorded before it is made, so that a link that is killed in between leaves none that is unknown.
  const folder = join(parent ?? tmpdir(), `nodbell-${randomBytes(6).toString('hex')}`)
  notes.write(NOTE, conversation, [...(notes.read<string[]>(NOTE, conversation) ?? []), folder])
  await mkdir(folder, { mode: 0o700 })
  try {
    const lines: string[] = []
    await downloading(async () => {
      const withinMs = files.reduce((sum, { size }) => sum + Math.ceil(size / SLOWEST_BYTES_PER_MS), PATIENCE_MS)
      const signal = noResponse(withinMs)
      for (const [index, file] of files.entries()) {
        // Only the extension of the sender's file name is kept, because agents recognise a picture by it.
        const path = join(
          folder,
          `attachment-${index + 1}${/\.[a-z\d]{1,8}$/.exec(file.name.toLowerCase())?.[0] ?? ''}`,
        )
        await writeFile(path, verified(machine, file, signal), { flag: 'wx', mode: 0o600 })
        lines.push(attachmentLine(file.name, path))
      }
    })
    await tell(lines.join('\n'))
  } catch (error) {
    await rm(folder, { recursive: true, force: true })
    throw hasCode(error, 'unknown_file') ? new Refusal('not_found') : error
  }
  for (const { id } of files) background(machine.call(api.deleteFile, { id }))
}

/** Throws `forged` at its end unless the parts make up the very file that the device named. */
async function* verified(machine: Machine, file: FileRef, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const hash = createHash('sha256')
  for await (const { part } of downloadParts(machine, file, signal)) {
    hash.update(part)
    yield part
  }
  if (hash.digest('base64url') !== file.hash) throw new NodbellError('forged')
}

export function clearAttachments({ notes }: Services, { conversation }: Origin): void {
  for (const folder of notes.read<string[]>(NOTE, conversation) ?? []) {
    ifThere(() => rmSync(folder, { recursive: true, force: true }))
  }
  notes.remove(NOTE, conversation)
}
