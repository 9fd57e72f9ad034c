import * as v from 'valibot'
import { JsonObject } from '#protocol'
import { isAtLeast } from '../../system/versions.ts'
import {
  type Checkup,
  type Finding,
  type FoundAgent,
  fault,
  type Installation,
  ok,
  type SettingsFile,
  warning,
} from '../finding.ts'
import { words } from './checkup-words.ts'
import { ANSWERS_SINCE, enabledPlugins, invalidSettings } from './inquiries.ts'
import { EVENTS, spelling, unknownSource, whyNoMatch } from './matchers.ts'
import { BLOCKS_ON_FAILURE_SINCE } from './recipes.ts'

const MANAGED = `${process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'}/managed-settings.json`
/** The first version that has all of the hook events that nodbell needs. */
const OLDEST = '2.1.78'

export const checkup: Checkup = {
  managedFile: MANAGED,
  check(installation) {
    const { agent, files, managed } = installation
    const findings = [...checkVersion(files, agent?.version), ...files.flatMap(checkShape), ...askAgent(installation)]
    const all = managed ? [...files, managed] : files
    if (managed?.settings.allowManagedHooksOnly === true) findings.push(fault('disabled', words.managedOnly(MANAGED)))
    const disabling = all.findLast(({ settings }) => 'disableAllHooks' in settings)
    if (disabling?.settings.disableAllHooks === true) findings.push(fault('disabled', words.disabled(disabling.file)))
    return [...findings, checkMode(all)]
  },
  plugins: ({ agent, project }) => (canBeAsked(agent) ? enabledPlugins(agent.path, project) : []),
}

const canBeAsked = (agent: FoundAgent | undefined): agent is FoundAgent =>
  isAtLeast(agent?.version ?? '0', ANSWERS_SINCE)

/** One invalid value can make Claude Code ignore its whole file, and every hook in it. */
function askAgent({ agent, project }: Installation): Finding[] {
  if (!canBeAsked(agent)) return []
  const invalid = invalidSettings(agent.path, project)
  if (!invalid) return [warning('settings', words.noVerdict)]
  // `checkShape` has reported the events and their groups already, and with a fix.
  const others = invalid.filter(({ key }) => !/^hooks\.\w+(\.\d+)?$/.test(key))
  return others.map(({ file, key, reason }) => {
    if (/was (skipped|ignored)/.test(reason)) return warning('settings', words.skipped(file, key, reason))
    return fault('settings', (/entry ignored/.test(reason) ? words.skipped : words.refused)(file, key, reason))
  })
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
    if (!reason) return []
    // New types of notification come with most versions, so one that is unknown here may well be right.
    const mayBeNew = event === 'Notification' && reason === unknownSource(event)
    return mayBeNew
      ? [warning('matcher', words.unknownType(file, JSON.stringify(matcher)))]
      : [fault('matcher', words.cannotMatch(file, event, JSON.stringify(matcher), reason))]
  })
  return [...events, ...new Map(matchers.map((finding) => [finding.message, finding])).values()]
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
