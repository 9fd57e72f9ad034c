// The built relay, as a process on loopback that inherits no environment.
import { existsSync } from 'node:fs'
import { cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { startPGlite } from '../../apps/server/src/database/embedded.ts'
import { dependencies } from '../../package.json'
import type { LiveProcess, Result } from './process.ts'
import { repository } from './programs.ts'
import { createSandbox, type RunOptions } from './sandbox.ts'

export const builtRelay = join(repository, 'dist/nodbell-relay.js')

export type RelayOptions = {
  /** Settings. With DATABASE_URL it runs on that Postgres, and otherwise on its embedded database. */
  env?: Record<string, string | undefined>
  /** Kept after `stop`, unlike the one that is made when none is given. */
  dataDir?: string
  port?: number
  /** Another build of the relay, such as an earlier release. */
  program?: string
}

export type RunningRelay = {
  /** `http://localhost:PORT`, which a browser takes for a secure origin. */
  origin: string
  port: number
  dataDir: string
  /** The code that it printed when it last started. Empty if it had an account by then. */
  readonly invite: string
  /** All that it has printed, restarts included. */
  readonly logs: string
  readonly pid: number
  newInvite(): Promise<string>
  /** Runs `nodbell-relay` with these arguments, and the same settings. */
  command(args: string[], options?: RunOptions): Promise<Result>
  kill(signal?: NodeJS.Signals): Promise<Result>
  /** Stops it if it runs, and starts it on the same port and data, with any changes to its settings. */
  restart(changes?: RelayOptions['env']): Promise<void>
  stop(): Promise<void>
}

const inviteIn = (output: string): string => /Code: (\S+)/.exec(output)?.[1] ?? ''

export async function startRelay(options: RelayOptions = {}): Promise<RunningRelay> {
  const { program = builtRelay } = options
  const sandbox = await createSandbox()
  const dataDir = options.dataDir ?? join(sandbox.dir, 'relay')
  const env: Record<string, string | undefined> = {
    NODBELL_DATA_DIR: dataDir,
    PORT: `${options.port ?? 0}`,
    ...options.env,
  }
  if (!options.dataDir && !env.DATABASE_URL) await prepareDataDir(dataDir)

  const runs: LiveProcess[] = []
  const current = (): LiveProcess => runs.at(-1) as LiveProcess
  async function boot(): Promise<void> {
    runs.push(sandbox.start(process.execPath, [program], { env }))
    env.PORT = await current().waitFor(/(?<="listening".*"port":)\d+(?=\D)/)
    await current().waitFor(/Code: \S+\n|further account/)
  }
  await boot().catch(async (error: unknown) => {
    await sandbox.stop()
    throw error
  })

  const command: RunningRelay['command'] = (args, more) =>
    sandbox.run(process.execPath, [program, ...args], { ...more, env: { ...env, ...more?.env } })

  return {
    origin: `http://localhost:${env.PORT}`,
    port: Number(env.PORT),
    dataDir,
    get invite() {
      return inviteIn(current().stdout)
    },
    get logs() {
      return runs.map((run) => run.output).join('')
    },
    get pid() {
      return current().pid
    },
    async newInvite() {
      const { code, stdout, stderr } = await command(['invite'])
      if (code !== 0) throw new Error(`nodbell-relay invite failed:\n${stderr}`)
      return inviteIn(stdout)
    },
    command,
    kill: (signal) => current().kill(signal),
    async restart(changes) {
      await current().kill()
      Object.assign(env, changes)
      await boot()
    },
    stop: () => sandbox.stop(),
  }
}

/** Puts an embedded database without tables in a data folder. Making one takes seconds, so it is made once and copied. */
export async function prepareDataDir(dataDir: string): Promise<void> {
  const template = join(repository, 'node_modules/.cache', `pglite-${dependencies['@electric-sql/pglite']}`)
  if (!existsSync(template)) {
    await mkdir(dirname(template), { recursive: true })
    const draft = await mkdtemp(`${template}-`)
    await (await startPGlite(draft)).close()
    // Another test may have got there first.
    await rename(draft, template).catch(() => rm(draft, { recursive: true }))
  }
  await cp(template, join(dataDir, 'postgres'), { recursive: true })
}
