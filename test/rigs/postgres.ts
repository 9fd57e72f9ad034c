// A real Postgres of the test's own, on loopback, with the durability settings that it ships with.
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import connect from 'postgres'
import { freePort } from './listen.ts'
import type { LiveProcess } from './process.ts'
import { program } from './programs.ts'
import { createSandbox, type RunOptions, type Sandbox } from './sandbox.ts'

export type Postgres = {
  /** The URL of a new, empty database. */
  createDatabase(name?: string): Promise<string>
  /** Starts PgBouncer in session mode, with its other settings as shipped. Resolves to the same URL by way of it. */
  behindPooler(url: string): Promise<string>
  /** What leads a client to its Unix socket. */
  socket: { PGHOST: string; PGPORT: string }
  /** Cuts every connection and comes back on the same port, after `whileDown` if that is given. */
  restart(whileDown?: () => Promise<unknown>): Promise<void>
  stop(): Promise<void>
}

/** Postgres refuses to run as root. */
async function unprivileged(sandbox: Sandbox): Promise<RunOptions> {
  if (process.getuid?.() !== 0) return {}
  const id = async (flag: string): Promise<number> => Number((await sandbox.run('id', [flag, 'nobody'])).stdout)
  const [uid, gid] = [await id('-u'), await id('-g')]
  await sandbox.run('chown', ['-hR', `${uid}:${gid}`, sandbox.dir])
  return { uid, gid }
}

export async function startPostgres(): Promise<Postgres> {
  const sandbox = await createSandbox()
  const user = await unprivileged(sandbox)
  const data = join(sandbox.dir, 'data')
  const setUp = ['-D', data, '--username=nodbell', '--auth=trust', '--encoding=UTF8', '--no-locale', '--no-sync']
  const made = await sandbox.run(program('initdb'), setUp, user)
  if (made.code !== 0) throw new Error(`initdb failed:\n${made.stderr}`)

  const port = await freePort()
  const url = (database: string): string => `postgres://nodbell@127.0.0.1:${port}/${database}`

  async function boot(): Promise<LiveProcess> {
    const booting = sandbox.start(
      program('postgres'),
      ['-D', data, '-h', '127.0.0.1', '-p', `${port}`, '-k', sandbox.dir],
      user,
    )
    await booting.waitFor('ready to accept connections')
    return booting
  }

  let server = await boot()
  let databases = 0
  return {
    socket: { PGHOST: sandbox.dir, PGPORT: `${port}` },
    async createDatabase(name = `test_${++databases}`) {
      const sql = connect(url('postgres'), { max: 1 })
      await sql`create database ${sql(name)}`.finally(() => sql.end())
      return url(name)
    },
    async behindPooler(direct) {
      const [pooled, file] = [new URL(direct), join(sandbox.dir, 'pgbouncer.ini')]
      pooled.port = `${await freePort()}`
      const settings = [
        '[databases]',
        `* = host=127.0.0.1 port=${port} user=nodbell`,
        '[pgbouncer]',
        'listen_addr = 127.0.0.1',
        `listen_port = ${pooled.port}`,
        'unix_socket_dir =',
        'auth_type = any',
      ]
      await writeFile(file, settings.join('\n'))
      await sandbox.start(program('pgbouncer'), [file], user).waitFor('process up')
      return pooled.href
    },
    async restart(whileDown) {
      await server.kill('SIGINT')
      await whileDown?.()
      server = await boot()
    },
    async stop() {
      // Unlike SIGKILL, this frees its shared memory.
      await server.kill('SIGQUIT')
      await sandbox.stop()
    },
  }
}
