import { createHash, timingSafeEqual } from 'node:crypto'
import { readFileSync } from 'node:fs'
import type { IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import { join } from 'node:path'
import { randomId } from '#protocol'
import { createFile, readText } from '../../system/files.ts'
import { dataDir, writable } from '../../system/paths.ts'
import { Problem } from '../../system/problem.ts'
import { Refusal } from './refusal.ts'
import { words } from './words.ts'

const SECRET_FILE = 'bridge-secret'

/** Made once and kept, so that the URL in the user's scripts goes on working. */
export function loadSecret(): string {
  let path = join(dataDir(), SECRET_FILE)
  if (readText(path) === undefined) {
    path = join(writable(dataDir()), SECRET_FILE)
    createFile(path, `${randomId()}\n`, { durable: true })
  }
  const secret = readText(path)?.trim() ?? ''
  if (!/^[\w-]{22,}$/.test(secret)) throw new Problem(words.badSecret(path))
  return secret
}

/** Throws a `Refusal` unless the request comes from a program of this user's that knows the secret. */
export function checkAccess({ headers, socket }: IncomingMessage, offered: string, secret: string): void {
  // A web page is recognised by these headers, or by a host name that it has pointed at this address (DNS rebinding).
  const isFromPage = headers.origin !== undefined || (headers['sec-fetch-site'] ?? 'none') !== 'none'
  if (isFromPage || !/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(headers.host ?? '')) throw new Refusal('webPage')
  if (!timingSafeEqual(digest(offered), digest(secret))) throw new Refusal('secret')
  // The kernel's socket table can skip a row while sockets open and close, so it is checked twice.
  if (isOfAnotherUser(socket) && isOfAnotherUser(socket)) throw new Refusal('otherUser')
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest()

/**
 * Any user can read a running curl's URL in the list of processes, so the secret is not enough. Linux also tells who
 * owns the other end of a connection. Root is let in, since it could read the keys.
 */
function isOfAnotherUser({ localAddress, localPort, remoteAddress, remotePort }: Socket): boolean {
  const [ours, theirs] = [endpoint(localAddress, localPort), endpoint(remoteAddress, remotePort)]
  const sockets = socketTable('tcp')
  if (!sockets.some(({ local }) => local === ours)) return false
  // A socket that its process has closed has no inode, and is listed as root's.
  const isPeer = ({ local, remote, inode }: Row): boolean => local === theirs && remote === ours && inode !== '0'
  const owner = (sockets.find(isPeer) ?? socketTable('tcp6').find(isPeer))?.uid
  return owner !== 0 && owner !== process.geteuid?.()
}

interface Row {
  local: string | undefined
  remote: string | undefined
  uid: number
  inode: string | undefined
}

/** Empty where the system has no such table. An IPv4 address that is mapped into IPv6 comes out as IPv4. */
function socketTable(name: 'tcp' | 'tcp6'): Row[] {
  try {
    const table = readFileSync(`/proc/net/${name}`, 'latin1').replaceAll(' 0000000000000000FFFF0000', ' ')
    return table.split('\n').map((line) => {
      const [, local, remote, , , , , uid, , inode] = line.trim().split(/ +/)
      return { local, remote, uid: Number(uid), inode }
    })
  } catch {
    return []
  }
}

/** As the kernel prints it: the address as a number in this machine's byte order, and the port. */
function endpoint(address = '0.0.0.0', port = 0): string {
  const [number = 0] = new Uint32Array(Uint8Array.from(address.split('.'), Number).buffer)
  return `${number.toString(16).padStart(8, '0')}:${port.toString(16).padStart(4, '0')}`.toUpperCase()
}
