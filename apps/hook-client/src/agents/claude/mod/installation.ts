// Installs and removes the mod, and checks it for `doctor`.
import { existsSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import * as v from 'valibot'
import { version } from '../../../../../../package.json'
import { placeOf, SHARED_SOCKET } from '../../../link/place.ts'
import { readText, replaceFile } from '../../../system/files.ts'
import { describe } from '../../../system/problem.ts'
import { ifThere } from '../../../system/processes.ts'
import { isAtLeast } from '../../../system/versions.ts'
import { type FoundAgent, ok, warning } from '../../finding.ts'
import type { ModSetup } from '../../setup.ts'
import { isValidPlugin } from '../inquiries.ts'
import { claudeHome } from '../sessions.ts'
import code from './module/main.ts?raw'
import { words } from './words.ts'

/**
 * The first version that the mod is known to work in. Validation alone is not enough, because versions without mods
 * accept any plugin.
 */
const SINCE = '2.1.358'
const MANIFEST = '.claude-plugin/plugin.json'
const DESCRIPTION = 'Lets nodbell show and steer this session from your phone. "nodbell install" writes this folder.'
const SOCKET_PATH_BYTES = 103

const Disabled = v.object({ enabledPlugins: v.object({ 'nodbell@skills-dir': v.literal(false) }) })

const ManagedOnly = v.object({
  pluginConfigs: v.object({
    'cc-plugin-sec-default@builtin': v.object({ options: v.object({ allowManagedModsOnly: v.literal(true) }) }),
  }),
})

const modFolder = (): string => resolve(claudeHome(process.env), 'skills', 'nodbell')

function filesFor(launcher: string): [path: string, content: string][] {
  const json = (value: object): string => `${JSON.stringify(value, undefined, 2)}\n`
  return [
    [
      MANIFEST,
      json({ name: 'nodbell', version, description: DESCRIPTION, author: { name: 'nodbell' }, license: 'MIT' }),
    ],
    ['hooks/mod.js', `const launcher = ${JSON.stringify(launcher)};\n${code}`],
    // Without the key `hooks`, a Claude Code from before mods lists the plugin as broken.
    ['hooks/hooks.json', json({ hooks: {}, modules: ['./mod.js'] })],
  ]
}

const outdated = (folder: string, launcher: string): [string, string][] =>
  filesFor(launcher).filter(([path, content]) => readText(join(folder, path)) !== content)

/**
 * Writes only the files that differ, because a running session reloads the mod at each write. Returns whether it wrote
 * any.
 */
function write(folder: string, launcher: string): boolean {
  const files = outdated(folder, launcher)
  for (const [path, content] of files) replaceFile(join(folder, path), content)
  return files.length > 0
}

/** The user may have a skill of their own by that name. */
const isOurs = (folder: string): boolean =>
  ifThere(() => JSON.parse(readText(join(folder, MANIFEST)) ?? '').author.name) === 'nodbell'

/** Claude Code silently ignores a whole mod that uses one unknown event, so the mod is validated first. */
function canLoad(agent: FoundAgent, launcher: string): boolean {
  if (!isAtLeast(agent.version ?? '0', SINCE)) return false
  const trial = mkdtempSync(join(tmpdir(), 'nodbell-mod-'))
  try {
    write(trial, launcher)
    return isValidPlugin(agent.path, trial)
  } finally {
    rmSync(trial, { recursive: true })
  }
}

function remove(): string | undefined {
  const folder = modFolder()
  if (!isOurs(folder)) return undefined
  rmSync(folder, { recursive: true })
  // The parent folder is removed only if it is empty. The user may have skills of their own in it.
  ifThere(() => rmdirSync(dirname(folder)))
  return words.removed(folder)
}

export const mod: ModSetup = {
  remove,
  install(agent, launcher) {
    const folder = modFolder()
    // The mod cannot be validated without Claude Code, so an installed one is left as it is.
    if (!agent) return undefined
    if (existsSync(folder) && !isOurs(folder)) return words.taken(folder)
    try {
      if (canLoad(agent, launcher)) return write(folder, launcher) ? words.installed(folder) : undefined
      remove()
      return words.unsupported
    } catch (error) {
      return words.notWritten(describe(error))
    }
  },
  check({ agent, files, managed }, launcher, isWanted) {
    const [folder, socket] = [modFolder(), join(placeOf(undefined).folder, SHARED_SOCKET)]
    const trouble = (message: string): ReturnType<typeof warning> => warning('mod', message)
    if (!isWanted) return isOurs(folder) ? trouble(words.leftOver(folder)) : ok('mod', words.off)
    if (!agent || !canLoad(agent, launcher)) return trouble(words.unsupported)
    if (!isOurs(folder)) return trouble(existsSync(folder) ? words.taken(folder) : words.missing)
    if (outdated(folder, launcher).length > 0) return trouble(words.differs(folder))
    if (managed && v.is(ManagedOnly, managed.settings)) return trouble(words.managed(managed.file))
    if (files.some(({ settings }) => v.is(Disabled, settings))) return trouble(words.disabled)
    return Buffer.byteLength(socket) > SOCKET_PATH_BYTES ? trouble(words.longPath(socket)) : ok('mod', folder)
  },
}
