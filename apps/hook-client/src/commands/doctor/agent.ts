import { stripComments } from 'jsonc-parser'
import { type Finding, fault, ok, type SettingsFile, warning } from '../../agents/finding.ts'
import { type FoundHook, hooksOf } from '../../agents/hook-settings.ts'
import type { AgentSetup } from '../../agents/setup.ts'
import { readConfig } from '../../machine/config-file.ts'
import { describe } from '../../system/problem.ts'
import { launcherFile, ownerOf, toHook } from '../install/command-line.ts'
import { type Place, placesOf, projectRoot } from '../install/places.ts'
import { areSame, readSettings } from '../install/settings-file.ts'
import { checkHookCommand, postsToNtfy } from './hook-command.ts'
import { words } from './words.ts'

/** One agent and its settings in every scope. Says nothing of an agent that is neither here nor set up. */
export async function checkAgent(setup: AgentSetup): Promise<Finding[]> {
  const found = setup.find()
  const findings: Finding[] = []
  const read = (file: string, report = fault): SettingsFile[] => {
    try {
      const { text, bom } = readSettings(file)
      if (bom && setup.refusesBom) findings.push(report('settings', words.hasBom(file, setup.title, setup.name)))
      const settings = JSON.parse(stripComments(text))
      return [{ file, settings, hooks: hooksOf(settings) }]
    } catch (error) {
      findings.push(report('settings', describe(error)))
      return []
    }
  }
  const files = placesOf(setup).flatMap((place) => read(place.file).map((content) => ({ ...place, ...content })))
  const isInstalled = files.some(({ hooks }) => hooks.some(rings))
  if (!found && !isInstalled && !setup.isDefault) return []

  const checkup = await setup.checkup?.()
  const [managed] = checkup ? read(checkup.managedFile, warning) : []
  const installation = { agent: found, project: projectRoot(), files, managed }
  const variables = Object.fromEntries(setup.projectVariables.map((name) => [name, installation.project]))
  const missing = (setup.isDefault ? fault : warning)('hooks', words.notInstalled(setup.title, setup.name))
  const mod = files.some(({ scope, hooks }) => scope === 'user' && hooks.some(rings)) ? await setup.mod?.() : undefined
  return [
    found
      ? ok('agent', `${setup.title} ${found.version ?? '?'}: ${found.path}`)
      : warning('agent', words.agentNotFound(setup.title)),
    ...findings,
    ...files.flatMap((file) => setup.checkFile?.(file) ?? []),
    ...(isInstalled ? files.flatMap((file) => checkOurs(file, found?.version)) : [missing]),
    ...(mod && found ? [mod.check(installation, launcherFile(), readConfig(() => {}).mod)] : []),
    ...files.flatMap(({ file, hooks }) =>
      hooks.flatMap(({ event, hook }) =>
        ownerOf(hook.command) ? [] : checkHookCommand(hook, words.hookIn(event, file), variables),
      ),
    ),
    ...(checkup?.plugins(installation) ?? [])
      .filter((plugin) => plugin.hooks.some(({ hook }) => postsToNtfy(hook, { ...variables, ...plugin.variables })))
      .map(({ name }) => warning('ntfy', words.ntfyPlugin(name))),
    ...checkDuplicates(files),
    ...(checkup?.check(installation) ?? []),
  ]
}

const rings = ({ hook }: FoundHook): boolean => ownerOf(hook.command) === 'hook'

function checkOurs({ setup, scope, file, hooks }: Place & SettingsFile, version: string | undefined): Finding[] {
  const present = hooks.filter(rings)
  if (present.length === 0) return []
  const wanted = setup.entries(version).map((entry) => toHook(entry, scope))
  if (areSame(present, wanted)) return [ok('hooks', file)]
  const absent = wanted.some(({ event }) => !present.some((hook) => hook.event === event))
  return [(absent ? fault : warning)('hooks', words.hooksDiffer(file, `--scope ${scope} --agent ${setup.name}`))]
}

/**
 * Finds repeated hooks. The agent runs an identical command only once, so a repeat is just a warning, and is expected
 * of our own hooks in two scopes. Two different commands that both start nodbell's hook would ring twice.
 */
function checkDuplicates(files: SettingsFile[]): Finding[] {
  const seen = new Map<string, { file: string; line: string }>()
  const findings = new Map<string, Finding>()
  for (const { file, hooks } of files) {
    for (const { event, matcher, hook } of hooks) {
      if (typeof hook.command !== 'string') continue
      const line = [hook.command, hook.args ?? []].flat().join(' ')
      const isRing = /\bnodbell(\.cjs)?["']? hook\b/.test(line)
      const key = JSON.stringify([event, matcher || '*', hook.if, isRing || line])
      const first = seen.get(key)
      if (!first) seen.set(key, { file, line })
      else if (first.line !== line)
        findings.set(
          first.file + file,
          fault('duplicate', words.ringsTwice([...new Set([first.file, file])].join(', '))),
        )
      else if (first.file === file || !ownerOf(line))
        findings.set(key, warning('duplicate', words.repeated(words.hookIn(event, file), first.file)))
    }
  }
  return [...findings.values()]
}
