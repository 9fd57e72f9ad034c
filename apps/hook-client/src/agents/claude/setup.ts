import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { isAtLeast } from '../../system/versions.ts'
import { type AgentSetup, findAgent, LONGEST_WAIT } from '../setup.ts'
import { claudeHome } from './sessions.ts'

/** Seconds. Enough to find that the link is hung, and to start another. */
const NOTICE = 15

/**
 * `since` is the first version known to have the event. An older version would show a dialog about it at every start.
 * `ifSure` leaves the event out when the version is unknown.
 */
const events = [
  { event: 'PermissionRequest', options: { timeout: LONGEST_WAIT } },
  { event: 'Elicitation', options: { timeout: LONGEST_WAIT }, since: '2.1.76' },
  // The agent waits for these, which takes some milliseconds and keeps them in order.
  { event: 'UserPromptSubmit', options: { timeout: NOTICE } },
  { event: 'PermissionDenied', options: { timeout: NOTICE }, since: '2.1.89' },
  { event: 'Stop', options: { timeout: NOTICE } },
  { event: 'StopFailure', options: { timeout: NOTICE }, since: '2.1.78' },
  { event: 'Interrupt', options: { timeout: NOTICE }, since: '2.1.358', ifSure: true },
  { event: 'SessionEnd', options: { timeout: NOTICE } },
  // The first of them may have to start the link, which nobody should wait for.
  { event: 'SessionStart', matcher: 'startup|resume|clear|fork', options: { async: true } },
  { event: 'Notification', options: { async: true } },
]

export const claude: AgentSetup = {
  name: 'claude',
  title: 'Claude Code',
  isDefault: true,
  projectVariables: ['CLAUDE_PROJECT_DIR'],
  mod: async () => (await import('./mod/installation.ts')).mod,
  checkup: async () => (await import('./checkup.ts')).checkup,
  find: () => findAgent('claude', [join(homedir(), '.local/bin/claude'), join(homedir(), '.claude/local/claude')]),

  settingsFile(scope, project) {
    if (scope === 'user') return resolve(claudeHome(process.env), 'settings.json')
    return join(project, '.claude', scope === 'local' ? 'settings.local.json' : 'settings.json')
  },

  entries: (version) =>
    events
      .filter(({ since = '0', ifSure }) => (version ? isAtLeast(version, since) : !ifSure))
      .map(({ event, matcher, options }) => ({ event, matcher, args: ['hook'], options })),
}
