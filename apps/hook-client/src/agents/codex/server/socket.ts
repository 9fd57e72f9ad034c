// Where the server that Codex's terminals share can be reached, and whether to trust what listens there.
import { readFileSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Origin } from '../../../link/agent.ts'
import { ifThere } from '../../../system/processes.ts'

export const codexHome = ({ env }: Pick<Origin, 'env'>): string => env.CODEX_HOME || join(homedir(), '.codex')

/** The process id of the shared server, from Codex's pid file. */
export function serverPid(origin: Pick<Origin, 'env'>): number | undefined {
  const file = join(codexHome(origin), 'app-server-daemon', 'daemon.pid')
  return ifThere(() => Number(JSON.parse(readFileSync(file, 'utf8')).pid))
}

/**
 * Returns the socket of the server that runs this conversation. An editor's own server has none. Codex keeps the socket
 * under /tmp, and whoever listens on it controls what the cards show, so it is used only if no other user could have
 * created it.
 */
export function socketOf(origin: Pick<Origin, 'env' | 'pid'>): string | undefined {
  if (serverPid(origin) !== origin.pid) return undefined
  return ifThere(() => {
    const path = realpathSync(join(codexHome(origin), 'app-server-control', 'app-server-control.sock'))
    const [socket, folder] = [statSync(path), statSync(dirname(path))]
    const isOwn = [socket, folder].every(({ uid, mode }) => uid === process.getuid?.() && (mode & 0o022) === 0)
    return isOwn && socket.isSocket() ? path : undefined
  })
}
