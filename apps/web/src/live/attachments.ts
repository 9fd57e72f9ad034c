// The files that wait in a message box. They stay on the device until the message is sent, and only then are uploaded.
import { signal } from '@preact/signals'
import { useEffect } from 'preact/hooks'
import { api, describeFile, type FileRef, limits, NodbellError, type Transfer, uploadFile } from '#protocol'
import { type Attachment, type Database, read, write } from '../device/database.ts'
import type { Device } from '../device/device.ts'
import { attachmentsKey } from '../store/drafts.ts'
import { shrink } from './photos.ts'
import { useVisible } from './use-feed.ts'
import { t } from './words.ts'

/** This page's copy of what is stored. */
const waiting = signal<Record<string, Attachment[]>>({})

export const attachmentsOf = (conversation: string): Attachment[] => waiting.value[conversation] ?? []

function show(conversation: string, files: Attachment[]): void {
  waiting.value = { ...waiting.value, [conversation]: files }
}

/** Changes the box at once, and resolves when the change is stored. */
export function setAttachments(database: Database, conversation: string, files: Attachment[]): Promise<void> {
  show(conversation, files)
  const key = attachmentsKey(conversation)
  return files.length > 0 ? write(database, key, files) : database.delete('values', key)
}

/** The files in the box. They are read again whenever the page is returned to, since another tab may have sent them. */
export function useAttachments(database: Database, conversation: string): Attachment[] {
  const isVisible = useVisible()
  useEffect(() => {
    const before = waiting.peek()[conversation]
    void read(database, attachmentsKey(conversation)).then((stored = []) => {
      if (waiting.peek()[conversation] === before) show(conversation, stored)
    })
  }, [conversation, isVisible])
  return attachmentsOf(conversation)
}

/** Adds the files in order, and throws at the first that is past a limit. */
export async function attach(database: Database, conversation: string, files: File[]): Promise<void> {
  for (const picked of files) {
    if (attachmentsOf(conversation).length >= limits.filesPerMessage)
      throw new Error(t.files.tooMany(limits.filesPerMessage))
    const file = await shrink(picked)
    if (file.size > limits.fileBytes) throw new NodbellError('file_too_large', { detail: file.name })
    const attachment = { name: file.name, type: file.type, bytes: new Uint8Array(await file.arrayBuffer()) }
    await setAttachments(database, conversation, [...attachmentsOf(conversation), attachment])
  }
}

/** If it fails or is cancelled, what has reached the relay is deleted. Otherwise the relay forgets it by itself later. */
export async function uploadAll(
  device: Device,
  files: Attachment[],
  { signal, onProgress }: Transfer,
): Promise<FileRef[]> {
  const total = files.reduce((sum, { bytes }) => sum + bytes.length, 0) || 1
  const uploaded: FileRef[] = []
  let done = 0
  try {
    for (const { name, type, bytes } of files) {
      onProgress?.(done / total)
      const described = await describeFile(bytes, name, type)
      uploaded.push(described)
      const report = (share: number): void => onProgress?.((done + share * bytes.length) / total)
      await uploadFile(device, described, bytes, { signal, onProgress: report })
      done += bytes.length
    }
    signal?.throwIfAborted()
    return uploaded
  } catch (error) {
    void Promise.allSettled(uploaded.map(({ id }) => device.call(api.deleteFile, { id })))
    throw error
  }
}
