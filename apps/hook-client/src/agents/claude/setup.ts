import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { A_DAY, type AgentSetup, findAgent, isAtLeast } from '../setup.ts'
import { claudeHome } from './sessions.ts'

/**
 * `since` is the first version known to have the event: an older one greets it with a dialog at every start.
 * `ifSure` leaves it out when the version is unknown.
 */
const events = [
  { event: 'PermissionRequest', options: { timeout: A_DAY } },
  { event: 'Elicitation', options: { timeout: A_DAY }, since: '2.1.76' },
  // It leaves the terminal free and can wake the agent with a reply, and `claude -p` still waits for it.
  { event: 'Stop', options: { asyncRewake: true, timeout: A_DAY } },
  { event: 'Notification', options: { async: true } },
  { event: 'StopFailure', options: { async: true }, since: '2.1.78' },
  { event: 'UserPromptSubmit', options: { async: true } },
  { event: 'Interrupt', options: { async: true }, since: '2.1.358', ifSure: true },
  // `claude -p` kills an async one, and /exit an asyncRewake one. The hook itself steps out of a person's way.
  { event: 'SessionEnd', options: { timeout: 10 } },
]

export const claude: AgentSetup = {
  name: 'claude',
  title: 'Claude Code',
  isDefault: true,
  checkup: async () => (await import('./checkup.ts')).checkup,
  find: () => findAgent('claude', [join(homedir(), '.local/bin/claude'), join(homedir(), '.claude/local/claude')]),

  settingsFile(scope, project) {
    if (scope === 'user') return resolve(claudeHome(process.env), 'settings.json')
    return join(project, '.claude', scope === 'local' ? 'settings.local.json' : 'settings.json')
  },

  entries: (version) =>
    events
      .filter(({ since = '0', ifSure }) => (version ? isAtLeast(version, since) : !ifSure))
      .map(({ event, options }) => ({ event, args: ['hook'], options })),
}
