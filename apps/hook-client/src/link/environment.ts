// Which environment variables reach the link. It outlives its callers and serves them all, so it must not hold an API
// key.
import { resolve } from 'node:path'

export type Environment = Record<string, string | undefined>

/** What the link keeps of the environment that started it, as the manual lists it. */
const KEPT =
  /^(HOME|PATH|SHELL|USER|TMPDIR|TMUX_TMPDIR|TZ|LANG|LC_\w+|NODBELL_\w+|XDG_(CONFIG|DATA|STATE)_HOME|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME)$/i

/** What differs between callers, and so travels with each call: the pairing, the terminal, the desktop and the agent. */
export const CALLER_VARIABLES = [
  'NODBELL_SECRET',
  'TMUX',
  'TMUX_PANE',
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'DBUS_SESSION_BUS_ADDRESS',
  'XDG_RUNTIME_DIR',
  'XDG_CURRENT_DESKTOP',
  'SSH_CONNECTION',
  'SSH_TTY',
  'WSL_DISTRO_NAME',
  'WSL_INTEROP',
  'CLAUDE_PID',
  'CLAUDE_PROJECT_DIR',
  'CLAUDE_CONFIG_DIR',
  'CLAUDE_CODE_TMPDIR',
  'CLAUDE_CODE_SESSION_ATTENDED',
  'CLAUDE_CODE_MESSAGING_SOCKET',
  'CLAUDE_CODE_MESSAGING_TOKEN',
  'CODEX_HOME',
]

const pick = (env: Environment, isWanted: (name: string) => boolean): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name, value]) => value && isWanted(name)))

/** NODBELL_HOME is made absolute, because the link runs in another working directory. */
export function linkEnvironment(env: Environment): Environment {
  return pick({ ...env, NODBELL_HOME: env.NODBELL_HOME && resolve(env.NODBELL_HOME) }, (name) => KEPT.test(name))
}

export const callerEnvironment = (env: Environment): Environment => pick(env, (name) => CALLER_VARIABLES.includes(name))
