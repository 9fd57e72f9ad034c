// Builds the commands that go into an agent's settings, and recognises them there.
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { HookEntry, Scope } from '../../agents/setup.ts'
import { readText } from '../../system/files.ts'
import { dataDir } from '../../system/paths.ts'
import { isSingleExecutable } from '../../system/self.ts'
import type { NewHook } from './settings.ts'

const UNDER_HOME = '.local/share/nodbell/bin/nodbell'

export const launcherFile = (): string => join(dataDir(), 'bin', 'nodbell')

/** The copy of the client that the launcher starts: a script for Node, or the single executable. */
export const installedClient = (isExecutable = isSingleExecutable()): string =>
  `${launcherFile()}.${isExecutable ? 'bin' : 'cjs'}`

/** Where a shared project's hooks look for it, on everyone's machine. */
export const usualLauncherFile = (): string => join(homedir(), UNDER_HOME)

/** Whether the launcher in the usual place starts this client, wherever that is kept. */
export function isInUsualPlace(): boolean {
  if (launcherFile() === usualLauncherFile()) return true
  const client = usualClient()
  return client === installedClient(true) || client === installedClient(false)
}

/** The client that the launcher in the usual place starts. */
export function usualClient(): string | undefined {
  const quoted = readText(usualLauncherFile())?.match(/^client=(.*)$/m)?.[1]
  return quoted?.replace(/^'(.*)'$/, '$1').replaceAll("'\\''", "'")
}

/** As one word of a shell's command line. */
export const quote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`

/** `hook` for the hooks that ring, or else a recipe's name. */
export type Owner = string

export function ownerOf(command: unknown): Owner | undefined {
  if (typeof command !== 'string') return undefined
  const match = /^(?:\[ ! -x .+? \] \|\| )?exec .+?\/bin\/nodbell["']? (?:(hook)|recipe run (\w+))(?: |$)/s.exec(
    command,
  )
  return match?.[1] ?? match?.[2]
}

/**
 * Builds the entry for the settings file. If the launcher is missing, the command does nothing, unless `mustRun` is
 * set. That is ignored in a shared project, because people who clone it have not opted in. With the launcher in its
 * usual place, the command is the same in every scope, so the agent runs it only once. `exec` lets the agent's signals
 * reach the hook.
 */
export function toHook({ event, matcher, args, options }: HookEntry, scope: Scope, mustRun = false): NewHook {
  const isUsual = scope === 'project' || isInUsualPlace()
  const launcher = isUsual ? `"$HOME/${UNDER_HOME}"` : quote(launcherFile())
  const start = `exec ${launcher} ${args.map(quote).join(' ')}`
  const command = mustRun && scope !== 'project' ? start : `[ ! -x ${launcher} ] || ${start}`
  return { event, matcher, hook: { type: 'command', command, ...options } }
}
