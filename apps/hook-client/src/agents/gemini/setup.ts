import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { localized } from '../../system/language.ts'
import { type AgentSetup, findAgent } from '../setup.ts'

const words = localized(
  { restart: 'Restart Gemini CLI if it is running. It runs hooks only in folders that you have told it to trust.' },
  { restart: 'Gemini CLI が起動中なら再起動してください。フックは、信頼済みのフォルダーでのみ実行されます。' },
)

const events = ['SessionStart', 'Notification', 'BeforeAgent', 'AfterAgent', 'SessionEnd']
/** The name is what Gemini CLI shows while a hook runs. Its time-outs are in milliseconds. */
const options = { name: 'nodbell', timeout: 10_000 }

export const gemini: AgentSetup = {
  name: 'gemini',
  title: 'Gemini CLI',
  takesComments: true,
  refusesBom: true,
  projectVariables: ['GEMINI_PROJECT_DIR', 'CLAUDE_PROJECT_DIR'],
  find: () => findAgent('gemini'),
  settingsFile(scope, project) {
    if (scope === 'user') return resolve(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'settings.json')
    return scope === 'project' ? join(project, '.gemini', 'settings.json') : undefined
  },
  entries: () => events.map((event) => ({ event, args: ['hook', '--agent', 'gemini'], options })),
  nextStep: words.restart,
}
