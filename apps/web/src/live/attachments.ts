// The files that wait in a message box. They are uploaded only when the message is sent.
import { signal } from '@preact/signals'
import { api, describeFile, type FileRef, limits, NodbellError, type Transfer, uploadFile } from '#protocol'
import type { Device } from '../device/device.ts'
import { shrink } from './photos.ts'
import { t } from './words.ts'

const waiting = signal<Record<string, File[]>>({})

export const attachmentsOf = (conversation: string): File[] => waiting.value[conversation] ?? []

export function setAttachments(conversation: string, files: File[]): void {
  waiting.value = { ...waiting.value, [conversation]: files }
}

/** Adds the files in order, and throws at the first that is past a limit. */
export async function attach(conversation: string, files: File[]): Promise<void> {
  for (const picked of files) {
    if (attachmentsOf(conversation).length >= limits.filesPerMessage)
      throw new Error(t.files.tooMany(limits.filesPerMessage))
    const file = await shrink(picked)
    if (file.size > limits.fileBytes) throw new NodbellError('file_too_large', { detail: file.name })
    setAttachments(conversation, [...attachmentsOf(conversation), file])
  }
}

/** If it fails or is cancelled, what has reached the relay is deleted. Otherwise the relay forgets it by itself later. */
export async function uploadAll(device: Device, files: File[], { signal, onProgress }: Transfer): Promise<FileRef[]> {
  const total = files.reduce((sum, { size }) => sum + size, 0) || 1
  const uploaded: FileRef[] = []
  let done = 0
  try {
    for (const file of files) {
      onProgress?.(done / total)
      const bytes = new Uint8Array(await file.arrayBuffer())
      const described = await describeFile(bytes, file.name, file.type)
      uploaded.push(described)
      const report = (share: number): void => onProgress?.((done + share * file.size) / total)
      await uploadFile(device, described, bytes, { signal, onProgress: report })
      done += file.size
    }
    signal?.throwIfAborted()
    return uploaded
  } catch (error) {
    void Promise.allSettled(uploaded.map(({ id }) => device.call(api.deleteFile, { id })))
    throw error
  }
}
