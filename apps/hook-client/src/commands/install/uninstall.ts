import { setups } from '../../agents/setups.ts'
import { describe } from '../../system/problem.ts'
import { say, warn } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { installedHooks } from './install.ts'
import { agentOption, parseAgent, parseScope, projectRoot, scopeOption } from './places.ts'
import { setHooks } from './settings-file.ts'
import { words } from './words.ts'

export const command = defineCommand({
  summary: words.uninstallSummary,
  details: words.uninstallDetails,
  options: { scope: scopeOption, agent: agentOption },
  async run(values) {
    const scope = parseScope(values.scope)
    const chosen = values.agent?.map(parseAgent) ?? setups
    let [removed, failed] = [0, 0]
    for (const setup of chosen) {
      const file = setup.settingsFile(scope, projectRoot())
      try {
        const news = scope === 'user' ? (await setup.mod?.())?.remove() : undefined
        if (news) say(news)
        if (!file || !(await setHooks(file, () => true, []))) continue
        say(words.removed(setup.title, file))
        removed++
      } catch (error) {
        warn(describe(error))
        failed++
      }
    }
    if (removed + failed === 0) say(words.nothingToRemove(scope))
    for (const left of installedHooks()) if (left.scope !== scope) say(words.stillIn(left.file, left.scope))
    return failed > 0 ? 1 : 0
  },
})
