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
  /** Is given the share that is done, from 0 to 1. */
  onProgress?(share: number): void
}

/** Names a file and makes its key, before anything is sent. Throws `file_too_large`. */
export async function describeFile(bytes: Bytes, name: string, type = 'application/octet-stream'): Promise<FileRef> {
  if (bytes.length > limits.fileBytes) throw new NodbellError('file_too_large')
  const file = { id: randomId(), key: encode(newSecretKey()), size: bytes.length, hash: await hashOf(bytes) }
  return v.parse(FileRef, { ...file, name: name.slice(-255), type })
}

/** The relay keeps the file as long as `event`, or without one for `limits.fileMs`. Safe to repeat. */
export async function uploadFile(
  member: Connection,
  file: FileRef,
  bytes: Bytes,
  { event, signal, onProgress }: Transfer & { event?: string | undefined } = {},
): Promise<void> {
  for (const [index, start] of startsOf(file).entries()) {
    const part = bytes.subarray(start, start + limits.filePieceBytes)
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
  for (const [index, start] of startsOf(file).entries()) {
    const { piece } = await member.call(api.readFilePiece, { id: file.id, index }, signal)
    const part = (await decrypt(decode(file.key), piece)).subarray(0, file.size - start)
    bytes.set(part, start)
    onProgress?.((start + part.length) / file.size)
  }
  if ((await hashOf(bytes)) !== file.hash) throw new NodbellError('forged')
  return bytes
}

function startsOf({ size }: FileRef): number[] {
  return Array.from({ length: Math.ceil(size / limits.filePieceBytes) }, (_, index) => index * limits.filePieceBytes)
}
