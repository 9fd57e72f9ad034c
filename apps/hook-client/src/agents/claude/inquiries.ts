// `install` and `doctor` ask Claude Code about its settings and plugins, because any list kept here would go out of
// date.
import { spawnSync } from 'node:child_process'
import { resolve } from 'node:path'
import * as v from 'valibot'
import { JsonObject } from '#protocol'
import { readText } from '../../system/files.ts'
import { ifThere } from '../../system/processes.ts'
import type { Plugin } from '../finding.ts'
import { hooksOf } from '../hook-settings.ts'

/** The first version that is known to answer without a dialog, and without starting a project's servers. */
export const ANSWERS_SINCE = '2.1.358'

/** Undefined if it failed. */
function ask(program: string, project: string, ...args: string[]): string | undefined {
  const env = { ...process.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', NO_COLOR: '1' }
  const options = { cwd: project, env, encoding: 'utf8', timeout: 20_000, killSignal: 'SIGKILL', input: '' } as const
  return spawnSync(program, args, options).stdout || undefined
}

export interface InvalidSetting {
  file: string
  /** Such as `permissions.defaultMode`. */
  key: string
  reason: string
}

/** The settings that Claude Code refuses, in its own words. Undefined if it did not answer. */
export function invalidSettings(program: string, project: string): InvalidSetting[] | undefined {
  const report = ask(program, project, 'doctor')
  if (!report) return undefined
  const section = /^Invalid settings\n(.*?)(\n\n|$(?!\n))/ms.exec(report)?.[1] ?? ''
  const lines = [...section.matchAll(/^- (.+?) › (.+?): (.+)$/gm)]
  return lines.map(([, file = '', key = '', reason = '']) => ({ file, key, reason }))
}

const folder = v.optional(v.string())
const Listed = v.array(v.object({ id: v.string(), enabled: v.boolean(), installPath: folder, readFromFolder: folder }))

export function enabledPlugins(program: string, project: string): Plugin[] {
  const listed = v.safeParse(
    v.pipe(v.string(), v.parseJson(), Listed),
    ask(program, project, 'plugin', 'list', '--json'),
  )
  return (listed.success ? listed.output : []).flatMap(({ id, enabled, installPath, readFromFolder }) => {
    const root = readFromFolder ?? installPath
    return enabled && root ? { name: id, variables: { CLAUDE_PLUGIN_ROOT: root }, hooks: hooksOfPlugin(root) } : []
  })
}

/** Whether this Claude Code would load the plugin in that folder, with every event and call that its mod uses. */
export function isValidPlugin(program: string, folder: string): boolean {
  const Verdict = v.pipe(v.string(), v.parseJson(), v.object({ success: v.literal(true) }))
  return v.safeParse(Verdict, ask(program, folder, 'plugin', 'validate', '--json', folder)).success
}

/** A plugin's hooks are in hooks/hooks.json, in the files that its manifest names, or in the manifest itself. */
function hooksOfPlugin(root: string): Plugin['hooks'] {
  const read = (path: string): Record<string, unknown> =>
    ifThere(() => v.parse(JsonObject, JSON.parse(readText(resolve(root, path)) ?? ''))) ?? {}
  return ['hooks/hooks.json', read('.claude-plugin/plugin.json').hooks].flat().flatMap((source) => {
    if (typeof source === 'string') return hooksOf(read(source))
    return v.is(JsonObject, source) ? hooksOf('hooks' in source ? source : { hooks: source }) : []
  })
}
