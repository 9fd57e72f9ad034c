import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs'
import { type FileHandle, open } from 'node:fs/promises'

const WITHOUT_WAITING = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY

/**
 * Calls `use` with the open file and its size. Resolves to undefined if the path is not a regular file, so that a FIFO
 * or a device never blocks the caller.
 */
export async function withRegularFile<T>(
  path: string,
  use: (file: FileHandle, size: number) => Promise<T>,
): Promise<T | undefined> {
  const file = await open(path, WITHOUT_WAITING).catch((error) =>
    ['ENOENT', 'ENOTDIR', 'ENXIO', 'ELOOP', 'ENAMETOOLONG'].includes(error.code) ? undefined : Promise.reject(error),
  )
  try {
    const found = await file?.stat()
    return file && found?.isFile() ? await use(file, found.size) : undefined
  } finally {
    await file?.close()
  }
}

/** As `withRegularFile`, for a caller that cannot wait. It throws if there is no regular file at that path. */
export function withRegularFileSync<T>(path: string, use: (descriptor: number, size: number) => T): T {
  const descriptor = openSync(path, WITHOUT_WAITING)
  try {
    const found = fstatSync(descriptor)
    if (!found.isFile()) throw new Error(`Not a regular file: ${path}`)
    return use(descriptor, found.size)
  } finally {
    closeSync(descriptor)
  }
}

/** The text of a file that an agent or a download may have made. Throws unless it is a regular one within that size. */
export function readUntrusted(path: string, mostBytes: number): string {
  return withRegularFileSync(path, (descriptor, size) => {
    if (size > mostBytes) throw new Error(`Larger than ${mostBytes} bytes: ${path}`)
    return new TextDecoder().decode(readFileSync(descriptor))
  })
}

/** Fills the buffer from that position, and returns the part that the file had bytes for. */
export async function readAt<B extends Buffer>(file: FileHandle, buffer: B, position: number): Promise<B> {
  let length = 0
  while (length < buffer.length) {
    const { bytesRead } = await file.read(buffer, length, buffer.length - length, position + length)
    if (bytesRead === 0) break
    length += bytesRead
  }
  return buffer.subarray(0, length) as B
}
