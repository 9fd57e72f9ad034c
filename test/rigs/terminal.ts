// A program in a real terminal: a tmux server that belongs to one sandbox.
import { randomUUID } from 'node:crypto'
import { stat, utimes } from 'node:fs/promises'
import { join } from 'node:path'
import { program } from './programs.ts'
import type { RunOptions, Sandbox } from './sandbox.ts'
import { match, until } from './until.ts'

export type Terminal = {
  /** The program's own process id, and its terminal's path. */
  pid: number
  tty: string
  /** Types the text as it is, without Enter. */
  type(text: string): Promise<void>
  /** Keys by tmux's names: `Enter`, `Escape`, `Down`, `C-c`, `1`. */
  press(...keys: string[]): Promise<void>
  screen(): Promise<string>
  /** Both resolve to the screen. */
  waitFor(wanted: string | RegExp, timeout?: number): Promise<string>
  waitForGone(unwanted: string | RegExp, timeout?: number): Promise<string>
  /**
   * Makes the last keystroke look this old. Linux moves a terminal's access time only in steps of 8 seconds,
   * so without this a key that soon follows another may leave no trace.
   */
  walkAway(seconds?: number): Promise<void>
  /** Closes the terminal, as closing its window would. */
  stop(): Promise<void>
}

export async function openTerminal(
  sandbox: Sandbox,
  command: string,
  args: string[] = [],
  options: Pick<RunOptions, 'env' | 'cwd'> = {},
): Promise<Terminal> {
  const server = ['-u', '-S', join(sandbox.dir, `tmux-${randomUUID().slice(0, 8)}`), '-f', '/dev/null']
  async function tmux(...words: string[]): Promise<string> {
    const { code, stdout, stderr } = await sandbox.run(program('tmux'), [...server, ...words], options)
    if (code !== 0) throw new Error(`tmux ${words[0]} failed: ${stderr}`)
    return stdout
  }
  // tmux takes a semicolon at the end of a word for the end of a command.
  const literal = (word: string): string => word.replace(/;$/, '\\;')

  // Through env, because tmux hands a command of one word to a shell. The screen outlives the program.
  const session = ['new-session', '-d', '-x', '120', '-y', '50', '-P', '-F', '#{pane_pid} #{pane_tty}']
  const words = ['env', command, ...args].map(literal)
  const started = await tmux('set-option', '-g', 'remain-on-exit', 'on', ';', ...session, ...words)
  const [pid, tty = ''] = started.trim().split(' ')

  const screen = (): Promise<string> => tmux('capture-pane', '-p', '-J')

  async function watch(text: string | RegExp, present: boolean, timeout?: number): Promise<string> {
    let last = ''
    const check = async (): Promise<boolean> => {
      last = await screen()
      return (match(last, text) !== undefined) === present
    }
    await until(() => `${text} to ${present ? 'be on' : 'leave'} this screen:\n${last.trimEnd()}`, check, timeout)
    return last
  }

  return {
    pid: Number(pid),
    tty,
    type: async (text) => void (await tmux('send-keys', '-l', '--', literal(text))),
    press: async (...keys) => void (await tmux('send-keys', ...keys)),
    screen,
    waitFor: (wanted, timeout) => watch(wanted, true, timeout),
    waitForGone: (unwanted, timeout) => watch(unwanted, false, timeout),
    walkAway: async (seconds = 3600) => utimes(tty, Date.now() / 1000 - seconds, (await stat(tty)).mtime),
    stop: async () => void (await sandbox.run(program('tmux'), [...server, 'kill-server'])),
  }
}
