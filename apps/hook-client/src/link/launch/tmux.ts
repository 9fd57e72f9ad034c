// A new session in the user's own tmux server, where `tmux attach` finds it.
import { execFile } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { homedir, userInfo } from 'node:os'
import { basename } from 'node:path'
import { promisify } from 'node:util'
import { SECOND } from '#protocol'
import { ifThere } from '../../system/processes.ts'
import type { Environment } from '../environment.ts'
import { Refusal } from '../instructions/handlers.ts'

export interface Session {
  name: string
  pid: number
  /** What its terminal shows. It is only ever read: no key is sent to it. */
  screen(): Promise<string>
}

/**
 * A running tmux server has its own environment. These variables are passed on, so that the agent's hooks find this
 * link.
 */
const PASSED_ON = /^(NODBELL_(HOME|HOST)|XDG_(CONFIG|DATA|STATE)_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME)$/

const tmux = (...args: string[]): Promise<string> =>
  promisify(execFile)('tmux', ['-u', ...args], { cwd: homedir(), timeout: 10 * SECOND }).then(
    ({ stdout }) => stdout,
    (error) => Promise.reject(error.code === 'ENOENT' ? new Refusal('no_tmux') : error),
  )

/** Tmux takes a semicolon at the end of a word for the end of a command. */
const literal = (word: string): string => word.replace(/;$/, '\\;')

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`

/**
 * Runs the command through the user's login shell, which has the API key and the PATH that the link has not. No shell
 * and no tmux format ever reads the folder's name, which travels in a variable.
 */
export async function openSession(folder: string, command: string[], env: Environment): Promise<Session> {
  const name = `${
    basename(folder)
      .replace(/[^\p{L}\p{N}_]+/gu, '-')
      .replace(/^-/, '') || 'nodbell'
  }-${randomBytes(2).toString('hex')}`
  const variables = Object.entries({ ...process.env, ...env }).filter(
    ([variable, value]) => value && PASSED_ON.test(variable),
  )
  const assignments = [...variables, ['NODBELL_FOLDER', folder]].map(([variable, value]) => `${variable}=${value}`)
  const shell = process.env.SHELL || ifThere(() => userInfo().shell) || '/bin/sh'
  // Through `env`, no alias or function of the shell's can add an option.
  const script = `cd "$NODBELL_FOLDER" && exec /usr/bin/env -u NODBELL_FOLDER ${command.map(quoted).join(' ')}`
  const words = ['/usr/bin/env', ...assignments, shell, '-l', '-i', '-c', script].map(literal)
  const started = await tmux(
    'new-session',
    '-d',
    '-s',
    name,
    '-x',
    '120',
    '-y',
    '40',
    '-P',
    '-F',
    '#{pane_pid} #{pane_id}',
    '--',
    ...words,
  )
  const [pid, pane = ''] = started.trim().split(' ')
  return { name, pid: Number(pid), screen: () => tmux('capture-pane', '-p', '-J', '-t', pane).catch(() => '') }
}
