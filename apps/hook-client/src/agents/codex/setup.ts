import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import * as v from 'valibot'
import { localized } from '../../system/language.ts'
import { type Finding, fault, type SettingsFile } from '../finding.ts'
import { type AgentSetup, findAgent, LONGEST_WAIT } from '../setup.ts'

const words = localized(
  {
    trust: 'Codex runs no hook until you trust it. Start Codex, and trust the hooks when it asks, or in /hooks.',
    refused: (file: string, key: string) =>
      `Codex does not accept "${key}" in ${file}, and so runs no hook in that file. Correct it, or remove it.`,
  },
  {
    trust:
      'Codex は、信頼するまでフックを実行しません。Codex を起動し、確認画面または /hooks でフックを信頼してください。',
    refused: (file, key) =>
      `Codex は ${file} の "${key}" を受け付けないため、このファイルのフックを一つも実行しません。修正するか削除してください。`,
  },
)

/** Codex trusts each entry by its hash, so after any change here, every user has to trust the hooks again. */
const events = [
  { event: 'PermissionRequest', options: { timeout: LONGEST_WAIT, statusMessage: 'Asking through nodbell' } },
  { event: 'PreToolUse', matcher: '^request_user_input$', options: { timeout: 10 } },
  { event: 'UserPromptSubmit', options: { timeout: 10 } },
  { event: 'Stop', options: { timeout: 10 } },
  // Three seconds is the longest time-out that Codex allows for these two events. It warns at every start about a
  // longer one.
  { event: 'Interrupt', options: { timeout: 3 } },
  { event: 'SessionEnd', options: { timeout: 3 } },
]

const Hook = v.object({
  type: v.picklist(['command', 'mcp_tool', 'prompt', 'agent']),
  timeout: v.nullish(v.pipe(v.number(), v.integer(), v.minValue(0))),
})

export const codex: AgentSetup = {
  name: 'codex',
  title: 'Codex CLI',
  refusesBom: true,
  projectVariables: [],
  find: () => findAgent('codex'),
  settingsFile(scope, project) {
    if (scope === 'user') return resolve(process.env.CODEX_HOME || join(homedir(), '.codex'), 'hooks.json')
    return scope === 'project' ? join(project, '.codex', 'hooks.json') : undefined
  },
  entries: () => events.map((entry) => ({ ...entry, args: ['hook', '--agent', 'codex'] })),
  nextStep: words.trust,
  checkFile,
}

/** Codex runs none of a file's hooks if it has an unknown key at the top, or one hook with an invalid type or time-out. */
function checkFile({ file, settings, hooks }: SettingsFile): Finding[] {
  const unknown = Object.keys(settings).filter((key) => key !== 'hooks' && key !== 'description')
  const invalid = hooks.flatMap(({ hook, path }) =>
    (v.safeParse(Hook, hook).issues ?? []).map((issue) => [...path, v.getDotPath(issue)].join('.')),
  )
  return [...unknown, ...invalid].map((key) => fault('settings', words.refused(file, key)))
}
