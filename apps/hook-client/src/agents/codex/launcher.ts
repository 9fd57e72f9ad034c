// How a device starts or resumes a conversation of Codex's.
import { join } from 'node:path'
import { pause } from '#protocol'
import type { Launcher } from '../../link/launch/launcher.ts'
import { readText } from '../../system/files.ts'
import { ancestorsOf, ifThere } from '../../system/processes.ts'
import { AGENT, terminalsFor } from './origin.ts'
import { adopt, openThreads } from './server/discovery.ts'
import { codexHome } from './server/socket.ts'

/** These replace what config.toml says. The sandbox is the narrowest, so that it never allows more than the user's. */
const ALWAYS_ASKS = ['--ask-for-approval', 'on-request', '--sandbox', 'read-only']
const LOOK_MS = 200

export const launcher: Launcher = {
  title: AGENT.agent,
  isSetUp: () => !!ifThere(() => readText(join(codexHome(process), 'hooks.json')))?.includes('nodbell'),
  command: (resumed) => (resumed ? ['codex', 'resume', ...ALWAYS_ASKS, resumed] : ['codex', ...ALWAYS_ASKS]),
  // Each of its dialogs is a numbered list with a pointer.
  dialog: /^ *[›>] \d\. .*\n(?:.*\n){0,3} +\d\. /m,
  async find(link, { pid, folder, resumed }, signal) {
    const before = openThreads(process.env)
    const known = resumed === undefined ? undefined : link.conversations.named(resumed)
    const env = known?.origin.env ?? { CODEX_HOME: process.env.CODEX_HOME }
    const isInSession = (terminal: number): boolean => [terminal, ...ancestorsOf(terminal)].includes(pid)
    while (!signal.aborted) {
      const opened = openThreads(env).filter((id) => (resumed ? id === resumed : !before.includes(id)))
      const isUp = opened.length > 0 && terminalsFor(folder).some(isInSession)
      for (const id of isUp ? opened : []) if (await adopt(link, id, env, resumed ? undefined : folder)) return
      await pause(LOOK_MS)
    }
  },
}
