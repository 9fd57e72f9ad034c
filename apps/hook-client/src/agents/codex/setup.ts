import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { localized } from '../../system/language.ts'
import { type AgentSetup, findAgent, LONGEST_WAIT } from '../setup.ts'

const words = localized(
  { trust: 'Codex runs no hook until you trust it. Start Codex, and trust the hooks when it asks, or in /hooks.' },
  {
    trust:
      'Codex は、信頼するまでフックを実行しません。Codex を起動し、確認画面または /hooks でフックを信頼してください。',
  },
)

/** Codex trusts each entry by its hash, so after any change here, every user has to trust the hooks again. */
const events = [
  { event: 'PermissionRequest', options: { timeout: LONGEST_WAIT, statusMessage: 'Asking through nodbell' } },
  { event: 'PreToolUse', matcher: '^request_user_input$', options: { timeout: 10 } },
  { event: 'UserPromptSubmit', options: { timeout: 10 } },
  { event: 'Stop', options: { timeout: 10 } },
  // Codex allows these two no more, and warns at every start of an entry that asks for it.
  { event: 'Interrupt', options: { timeout: 3 } },
  { event: 'SessionEnd', options: { timeout: 3 } },
]

export const codex: AgentSetup = {
  name: 'codex',
  title: 'Codex CLI',
  projectVariables: [],
  find: () => findAgent('codex'),
  settingsFile(scope, project) {
    if (scope === 'user') return resolve(process.env.CODEX_HOME || join(homedir(), '.codex'), 'hooks.json')
    return scope === 'project' ? join(project, '.codex', 'hooks.json') : undefined
  },
  entries: () => events.map((entry) => ({ ...entry, args: ['hook', '--agent', 'codex'] })),
  nextStep: words.trust,
}
