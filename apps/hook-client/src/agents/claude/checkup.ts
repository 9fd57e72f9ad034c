import * as v from 'valibot'
import { JsonObject } from '#protocol'
import { readSettings } from '../../commands/install/settings-file.ts'
import { describe } from '../../system/problem.ts'
import { isAtLeast } from '../../system/versions.ts'
import { type Checkup, type Finding, fault, ok, type SettingsFile, warning } from '../finding.ts'
import { words } from './checkup-words.ts'
import { EVENTS, spelling, whyNoMatch } from './matchers.ts'
import { BLOCKS_ON_FAILURE_SINCE } from './recipes.ts'

/** An organisation's settings, which override everyone's. */
const MANAGED = `${process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'}/managed-settings.json`
/** The first version that has every event that is needed to ring. */
const OLDEST = '2.1.78'

export const checkup: Checkup = {
  projectVariables: ['CLAUDE_PROJECT_DIR'],
  check(files, version) {
    const findings = [...checkVersion(files, version), ...files.flatMap(checkShape)]
    let all = files
    try {
      const settings = JSON.parse(readSettings(MANAGED).text)
      all = [...files, { file: MANAGED, settings, hooks: [] }]
      if (settings.allowManagedHooksOnly === true) findings.push(fault('disabled', words.managedOnly(MANAGED)))
    } catch (error) {
      findings.push(warning('settings', describe(error)))
    }
    const disabling = all.findLast(({ settings }) => 'disableAllHooks' in settings)
    if (disabling?.settings.disableAllHooks === true) findings.push(fault('disabled', words.disabled(disabling.file)))
    return [...findings, checkMode(all)]
  },
}

function checkVersion(files: SettingsFile[], version: string | undefined): Finding[] {
  if (!version || isAtLeast(version, BLOCKS_ON_FAILURE_SINCE)) return []
  if (!isAtLeast(version, OLDEST)) return [fault('version', words.tooOld(version))]
  const blocks = files.some(({ hooks }) => hooks.some(({ hook }) => hook.onFailure === 'block'))
  return [
    blocks
      ? fault('version', words.failsOpen(version, BLOCKS_ON_FAILURE_SINCE))
      : warning('version', words.tooOld(version)),
  ]
}

function checkShape({ file, settings, hooks }: SettingsFile): Finding[] {
  const Groups = v.array(v.object({ hooks: v.array(JsonObject) }))
  const events = Object.entries(settings.hooks ?? {}).flatMap(([event, groups]) => {
    const meant = spelling(event, EVENTS)
    if (meant) return [fault('event', `${file}, "${event}": ${words.wrongCase(meant)}`)]
    if (!EVENTS.includes(event)) return [warning('event', words.unknownEvent(file, event))]
    return v.is(Groups, groups) ? [] : [fault('settings', words.badShape(file, event))]
  })
  const matchers = hooks.flatMap(({ event, matcher }) => {
    const reason = whyNoMatch(event, matcher)
    return reason ? [words.cannotMatch(file, event, JSON.stringify(matcher), reason)] : []
  })
  return [...events, ...[...new Set(matchers)].map((message) => fault('matcher', message))]
}

function checkMode(files: SettingsFile[]): Finding {
  const WithMode = v.object({ permissions: v.object({ defaultMode: v.string() }) })
  const chosen = files
    .flatMap(({ file, settings }) =>
      v.is(WithMode, settings) ? [{ file, mode: settings.permissions.defaultMode }] : [],
    )
    .at(-1)
  if (!chosen) return warning('mode', `${words.noMode} ${words.toBeAsked}`)
  const hidesPrompts = ['auto', 'acceptEdits', 'dontAsk', 'bypassPermissions'].includes(chosen.mode)
  return hidesPrompts
    ? warning('mode', `${words.quietMode(chosen.file, chosen.mode)} ${words.toBeAsked}`)
    : ok('mode', chosen.mode)
}
