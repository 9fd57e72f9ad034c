// The only way that tests run the client or an agent: in a throwaway HOME, inheriting no environment.
// Nothing started here can find the developer's own ~/.claude, ~/.nodbell, API key, desktop or `claude`.
import { mkdir, mkdtemp, realpath, rm, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { killOffspring } from './offspring.ts'
import { type LiveProcess, type Result, startProcess } from './process.ts'
import { repository } from './programs.ts'

export const builtClient = join(repository, 'dist/nodbell.cjs')

export type RunOptions = {
  /** Written to stdin, which is then closed. Without it, `start` leaves stdin open. */
  input?: string | Uint8Array
  /** Added to the sandbox's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>
  /** The project folder, unless given. */
  cwd?: string
  uid?: number
  gid?: number
}

export type Sandbox = {
  dir: string
  home: string
  project: string
  /** CLAUDE_CONFIG_DIR, which exists. */
  claudeConfig: string
  /** NODBELL_HOME, which is left for the client to create. */
  nodbellHome: string
  /** First on PATH. It holds `node` and the pinned `claude`. */
  bin: string
  env: Record<string, string>
  run(command: string, args?: string[], options?: RunOptions): Promise<Result>
  start(command: string, args?: string[], options?: RunOptions): LiveProcess
  nodbell(args: string[], options?: RunOptions): Promise<Result>
  startNodbell(args: string[], options?: RunOptions): LiveProcess
  /** Ends all that was started here, and removes the folder. */
  stop(): Promise<void>
}

export async function createSandbox(): Promise<Sandbox> {
  // Not os.tmpdir(), which can be long: Unix sockets are made in here, and their paths hold about 100 bytes.
  const dir = await realpath(await mkdtemp('/tmp/nb-'))
  const home = join(dir, 'home')
  const project = join(dir, 'project')
  const bin = join(dir, 'bin')
  const tmp = join(dir, 'tmp')
  const claudeConfig = join(home, '.claude')
  const nodbellHome = join(home, '.nodbell')
  for (const folder of [claudeConfig, project, bin, tmp]) await mkdir(folder, { recursive: true, mode: 0o700 })
  await symlink(process.execPath, join(bin, 'node'))
  await symlink(join(repository, 'test/rigs/agents/node_modules/.bin/claude'), join(bin, 'claude'))

  const env = {
    PATH: `${bin}:/usr/bin:/bin`,
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    HOME: home,
    CLAUDE_CONFIG_DIR: claudeConfig,
    NODBELL_HOME: nodbellHome,
    TMPDIR: tmp,
    // A plain `tmux`, such as the one that the link runs, then finds only a server of this sandbox's.
    TMUX_TMPDIR: tmp,
    CLAUDE_CODE_TMPDIR: tmp,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // Or the interactive CLI clones it from GitHub, through an ssh that finds the developer's keys whatever HOME says.
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    XDG_RUNTIME_DIR: tmp,
    XDG_CONFIG_HOME: join(home, '.config'),
    XDG_CACHE_HOME: join(home, '.cache'),
    XDG_DATA_HOME: join(home, '.local/share'),
    XDG_STATE_HOME: join(home, '.local/state'),
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    DBUS_SYSTEM_BUS_ADDRESS: 'disabled:',
  }

  const live = new Set<LiveProcess>()

  function start(command: string, args: string[] = [], { input, ...options }: RunOptions = {}): LiveProcess {
    const child = startProcess(command, args, { cwd: project, ...options, env: { ...env, ...options.env } })
    live.add(child)
    child.exited.then(() => live.delete(child))
    if (input !== undefined) child.stdin.end(input)
    return child
  }

  async function run(command: string, args?: string[], options?: RunOptions): Promise<Result> {
    return start(command, args, { ...options, input: options?.input ?? '' }).exited
  }

  return {
    dir,
    home,
    project,
    claudeConfig,
    nodbellHome,
    bin,
    env,
    run,
    start,
    nodbell: (args, options) => run(process.execPath, [builtClient, ...args], options),
    startNodbell: (args, options) => start(process.execPath, [builtClient, ...args], options),
    async stop() {
      const pids = [...live].filter((child) => child.running).map((child) => child.pid)
      killOffspring(pids, dir)
      await rm(dir, { recursive: true, force: true, maxRetries: 10 })
    },
  }
}
