// A file travels in pieces, under a key of its own. The key and the file's hash travel in a signed message.
import * as v from 'valibot'
import { type Bytes, decode, encode, hashOf, randomId } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { FileRef } from '../events/body.ts'
import { limits } from '../limits.ts'
import { api } from '../relay/api.ts'
import type { Connection } from '../relay/connection.ts'
import { decrypt, encrypt, newSecretKey } from '../sealing/boxes.ts'
import { bucket } from '../sealing/padding.ts'

export interface Transfer {
  signal?: AbortSignal | undefined
  /** Is called with the fraction that is done, from 0 to 1. */
  onProgress?(share: number): void
}

type Upload = Transfer & { event?: string | undefined }

/** What is known of a file before it is read. Throws `file_too_large`. */
export function newFile(size: number, name: string, type = 'application/octet-stream'): Omit<FileRef, 'hash'> {
  if (size > limits.fileBytes) throw new NodbellError('file_too_large')
  return { id: randomId(), key: encode(newSecretKey()), size, name: name.slice(-255), type }
}

/** Gives a file its id, key and hash, before anything is sent. Throws `file_too_large`. */
export async function describeFile(bytes: Bytes, name: string, type?: string): Promise<FileRef> {
  return v.parse(FileRef, { ...newFile(bytes.length, name, type), hash: await hashOf(bytes) })
}

/** The relay keeps the file as long as `event`, or without one for `limits.fileMs`. Safe to repeat. */
export function uploadFile(member: Connection, file: FileRef, bytes: Bytes, upload?: Upload): Promise<void> {
  return uploadParts(member, file, async (start, end) => bytes.subarray(start, end), upload)
}

/** As `uploadFile`, for a file that is read one part after another. */
export async function uploadParts(
  member: Connection,
  file: Omit<FileRef, 'hash'>,
  read: (start: number, end: number) => Promise<Uint8Array>,
  { event, signal, onProgress }: Upload = {},
): Promise<void> {
  for (const [index, start] of startsOf(file.size).entries()) {
    const part = await read(start, Math.min(start + limits.filePieceBytes, file.size))
    const padded = new Uint8Array(bucket(part.length, 1024))
    padded.set(part)
    const piece = await encrypt(decode(file.key), padded)
    await member.call(api.putFilePiece, { id: file.id, index, piece, event }, signal)
    onProgress?.((start + part.length) / (file.size || 1))
  }
}

/** Throws `forged` unless the pieces make up the very file that was named. */
export async function downloadFile(
  member: Connection,
  file: FileRef,
  { signal, onProgress }: Transfer = {},
): Promise<Bytes> {
  const bytes = new Uint8Array(file.size)
  for await (const { start, part } of downloadParts(member, file, signal)) {
    bytes.set(part, start)
    onProgress?.((start + part.length) / file.size)
  }
  if ((await hashOf(bytes)) !== file.hash) throw new NodbellError('forged')
  return bytes
}

/** The file's parts in order. The caller must check the hash of the whole before it trusts any of them. */
export async function* downloadParts(
  member: Connection,
  file: FileRef,
  signal?: AbortSignal,
): AsyncGenerator<{ start: number; part: Bytes }> {
  for (const [index, start] of startsOf(file.size).entries()) {
    const { piece } = await member.call(api.readFilePiece, { id: file.id, index }, signal)
    yield { start, part: (await decrypt(decode(file.key), piece)).subarray(0, file.size - start) }
  }
}

function startsOf(size: number): number[] {
  return Array.from({ length: Math.ceil(size / limits.filePieceBytes) }, (_, index) => index * limits.filePieceBytes)
}
