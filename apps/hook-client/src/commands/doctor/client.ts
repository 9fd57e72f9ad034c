// What has to work before any hook can: Node, the installed client, its settings and the shell.

import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { version } from '../../../../../package.json'
import { type Finding, fault, ok, warning } from '../../agents/finding.ts'
import { readConfig } from '../../machine/config-file.ts'
import { isAtLeast } from '../../system/versions.ts'
import { launcherFile, usualLauncherFile } from '../install/command-line.ts'
import { installedHooks } from '../install/install.ts'
import { words } from './words.ts'

const RUN = { encoding: 'utf8', timeout: 10_000, killSignal: 'SIGKILL' } as const

export function checkNode(running = process.versions.node): Finding[] {
  const isSupported = isAtLeast(running, running.startsWith('20.') ? '20.19.0' : '22.12.0')
  return [isSupported ? ok('node', `Node ${running}`) : fault('node', words.oldNode(running))]
}

/** Starts the installed client as an editor's agent would: with none of the shell's environment. */
export function checkClient(): Finding[] {
  const launchers = new Set(
    installedHooks().map(({ scope }) => (scope === 'project' ? usualLauncherFile() : launcherFile())),
  )
  return [...launchers].map((launcher) => {
    if (!existsSync(launcher)) return fault('client', words.clientMissing(launcher))
    const { stdout, status } = spawnSync(launcher, ['--version'], {
      ...RUN,
      env: { HOME: homedir(), PATH: '/usr/bin:/bin' },
    })
    if (status !== 0) return fault('client', words.clientBroken(launcher))
    return stdout.trim() === version
      ? ok('client', `nodbell ${version}: ${launcher}`)
      : warning('client', words.clientDiffers(stdout.trim(), version))
  })
}

export function checkConfig(): Finding[] {
  readConfig()
  return []
}

/**
 * Anything that a shell prints at startup would come before a hook's decision and invalidate it. This always matters
 * for the shell that runs hooks, and may matter for the user's own shell, which some agents and hosts use instead.
 */
export function checkShell(): Finding[] {
  const own = process.env.SHELL || '/bin/sh'
  for (const [shell, option, report] of [
    ['/bin/sh', '-c', fault],
    [own, '-c', warning],
    [own, '-lc', warning],
  ] as const) {
    const printed = spawnSync(shell, [option, 'true'], RUN).stdout?.trim()
    if (printed)
      return [report('shell', words.shellPrints(`${shell} ${option}`, printed.split('\n', 1).join().slice(0, 60)))]
  }
  return [ok('shell', words.shellQuiet)]
}
