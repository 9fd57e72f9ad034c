// The lock on a data folder is a listening Unix socket inside it. It accepts connections exactly as long as its owner
// is alive.

import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rename, rm, symlink } from 'node:fs/promises'
import { createServer, type Server } from 'node:http'
import { connect, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pause } from '#protocol'
import { causeOf, OperatorError } from '../system/errors.ts'

const ATTEMPTS = 6
/** The address of a socket holds 104 bytes on macOS, the name of the file included. */
const LONGEST_FOLDER = 80

export interface Lock {
  /** Listens on the socket, for the owner to take requests on. */
  server: Server
  release(): Promise<void>
}

/**
 * Each starting process creates its own socket first and then looks for others, so if two race, at least one sees the
 * other.
 */
export async function lockFolder(dataDir: string): Promise<Lock> {
  await mkdir(join(dataDir, 'lock'), { recursive: true, mode: 0o700 })
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const name = randomBytes(6).toString('hex')
    const lock = await show(dataDir, name)
    const rival = await connectToOwner(dataDir, `${name}.sock`)
    if (!rival) return lock
    rival.destroy()
    await lock.release()
    await pause(Math.random() * 50 * attempt)
  }
  throw new OperatorError(
    `Another nodbell-relay is using ${dataDir}. Stop it, or set NODBELL_DATA_DIR to another folder.`,
  )
}

/** A connection to the process that holds the folder, if one does. Clears away the sockets of those that died. */
export async function connectToOwner(dataDir: string, except?: string): Promise<Socket | undefined> {
  const folder = join(dataDir, 'lock')
  for (const name of existsSync(folder) ? await readdir(folder) : []) {
    if (name === except || !name.endsWith('.sock')) continue
    try {
      return await byShortPath(folder, async (path) => {
        const socket = connect(join(path, name))
        await once(socket, 'connect')
        return socket
      })
    } catch (error) {
      if (!['ECONNREFUSED', 'ECONNRESET', 'ENOENT'].includes(causeOf(error) ?? '')) throw error
      await rm(join(folder, name), { force: true })
    }
  }
  return undefined
}

/** The socket is renamed into place only once it is listening, so that no other process mistakes it for a stale one. */
async function show(dataDir: string, name: string): Promise<Lock> {
  const folder = join(dataDir, 'lock')
  const file = join(folder, `${name}.sock`)
  const server = createServer().unref()
  await byShortPath(folder, (path) => once(server.listen(join(path, name)), 'listening'))
  await rename(join(folder, name), file)
  return {
    server,
    async release() {
      await rm(file, { force: true })
      server.close()
      server.closeAllConnections()
    },
  }
}

async function byShortPath<T>(folder: string, use: (path: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(folder) <= LONGEST_FOLDER) return use(folder)
  const scratch = await mkdtemp(join(tmpdir(), 'nodbell-'))
  try {
    await symlink(folder, join(scratch, 'l'))
    return await use(join(scratch, 'l'))
  } finally {
    await rm(scratch, { recursive: true })
  }
}
