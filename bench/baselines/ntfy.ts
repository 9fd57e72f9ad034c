import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { freePort } from '../../test/rigs/listen.ts'
import { program } from '../../test/rigs/programs.ts'
import { createSandbox } from '../../test/rigs/sandbox.ts'
import { until } from '../../test/rigs/until.ts'

export type Ntfy = { origin: string; port: number; pid: number; stop(): Promise<void> }

/** On loopback with no upstream, as durable as the relay, and with its limits lifted. */
export async function startNtfy(): Promise<Ntfy> {
  const [sandbox, port] = [await createSandbox(), await freePort()]
  const settings = {
    'listen-http': `127.0.0.1:${port}`,
    // In the name, since a pragma would reach only one connection of its pool.
    'cache-file': `${join(sandbox.dir, 'cache.db')}?_journal_mode=WAL&_synchronous=FULL&_busy_timeout=15000`,
    'visitor-request-limit-exempt-hosts': '127.0.0.1',
    'visitor-subscription-limit': 1_000_000,
    'global-topic-limit': 1_000_000,
    'log-level': 'warn',
  }
  const file = join(sandbox.dir, 'server.yml')
  await writeFile(file, JSON.stringify(settings))
  const { pid } = sandbox.start(program('ntfy'), ['serve', '--config', file])
  const origin = `http://127.0.0.1:${port}`
  await until('ntfy to start', () => fetch(`${origin}/v1/health`).catch(() => undefined))
  return { origin, port, pid, stop: sandbox.stop }
}
