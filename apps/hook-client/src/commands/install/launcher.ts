// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the shell's expansions.
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, dirname, join, resolve } from 'node:path'
import which from 'which'
import { version } from '../../../../../package.json'
import type { Scope } from '../../agents/setup.ts'
import { readText, realPath, replaceFile } from '../../system/files.ts'
import { Problem } from '../../system/problem.ts'
import { clientFile, isSingleExecutable } from '../../system/self.ts'
import { say } from '../../system/terminal.ts'
import { LIST_HEEDED_SIGNALS } from '../scripts/inheritance.ts'
import { installedClient, isInUsualPlace, launcherFile, quote, usualClient, usualLauncherFile } from './command-line.ts'
import { takeOver } from './take-over.ts'
import { FIND_SOCKET, THIN_HOOK } from './thin-hook.ts'
import { words } from './words.ts'

/** Where version managers and package managers keep Node, as the shell's globs. */
const NODE_PLACES = [
  '"${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node',
  '"${FNM_DIR:-$HOME/.local/share/fnm}"/node-versions/*/installation/bin/node',
  '"$HOME/Library/Application Support/fnm"/node-versions/*/installation/bin/node',
  '"$HOME"/.local/share/mise/installs/node/*/bin/node',
  '"$HOME"/.asdf/installs/nodejs/*/bin/node',
  '"$HOME"/.nodenv/versions/*/bin/node',
  '"$HOME"/.volta/tools/image/node/*/bin/node',
  '"$HOME"/.nix-profile/bin/node',
  '/opt/homebrew/bin/node /home/linuxbrew/.linuxbrew/bin/node /usr/local/bin/node /usr/bin/node',
]

/** An agent that an editor or a service starts may lack what the user's shell sets. */
const REMEMBERED = ['NODBELL_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME']

/** The shell script that starts the client with `exec`. Without `node`, the client is the single executable. */
export function launcherScript(client: string, node: string | undefined, env: NodeJS.ProcessEnv): string {
  const remembered = REMEMBERED.flatMap((name) =>
    env[name] ? [`[ -n "$${name}" ] || export ${name}=${quote(resolve(env[name]))}\n`] : [],
  )
  return `#!/bin/sh
# Starts nodbell for the agents' hooks. "nodbell install" writes this file anew.
${remembered.join('')}client=${quote(client)}
${LIST_HEEDED_SIGNALS}
start() {
${node ? startOnNode(node) : '[ -x "$client" ] && exec "$client" "$@"'}
return 1
}
${FIND_SOCKET}
${THIN_HOOK}
start "$@"
case "$*" in
  'recipe run guard'* | 'recipe run protect'*) code=2 ;;
  hook* | 'recipe run '*) exit 0 ;;
  *) code=127 ;;
esac
echo ${quote(`nodbell: ${words.cannotStart}`)} >&2
exit $code
`
}

/** Starts the client on this Node or, once that is gone, on any other that is new enough. */
function startOnNode(node: string): string {
  // An upgrade tends to leave the new version beside the old one.
  const versioned = /^(.*\/)v?\d+\.\d+\.\d+[^/]*(\/.*)$/.exec(node)
  const siblings = versioned ? [`${quote(versioned[1] as string)}*${quote(versioned[2] as string)}`] : []
  return `node=${quote(node)}
if [ -r "$client" ]; then
  [ -x "$node" ] && exec "$node" "$client" "$@"
  for node in ${['"$(command -v node)"', ...siblings, ...NODE_PLACES].join(' \\\n    ')}
  do
    [ -x "$node" ] && "$node" -e 'process.getBuiltinModule("fs")' </dev/null >/dev/null 2>&1 &&
      exec "$node" "$client" "$@"
  done
fi`
}

/** Copies the running client to where it outlives npx's cache, a deleted clone and a change of Node. */
export function installClient(scope: Scope): void {
  const other = scope === 'project' && !isInUsualPlace() ? usualClient() : undefined
  // That launcher belongs to another installation. Replacing it would make its hooks start this one, and ring the wrong
  // phone.
  if (other && existsSync(other)) throw new Problem(words.usualPlaceTaken(usualLauncherFile(), other))

  const isExecutable = isSingleExecutable()
  const hadClient = [true, false].some((kind) => existsSync(installedClient(kind)))
  const changed = place(installedClient(), readFileSync(clientFile()), isExecutable ? 0o700 : 0o600)
  if (hadClient && changed) say(words.updated(version))
  const script = Buffer.from(
    launcherScript(installedClient(), isExecutable ? undefined : process.execPath, process.env),
  )
  place(launcherFile(), script, 0o700)
  if (scope === 'project' || isInUsualPlace()) place(usualLauncherFile(), script, 0o700)
  if (changed) rmSync(installedClient(!isExecutable), { force: true })
  place(originalRecord(), Buffer.from(originalClient()), 0o600)
  if (hadClient && changed) takeOver()
}

const originalRecord = (): string => `${launcherFile()}.original`

/** The file that the user installed, of which the hooks run a copy. `upgrade` replaces that one. */
export function originalClient(): string {
  const running = realPath(clientFile())
  const recorded = running === realPath(installedClient()) ? readText(originalRecord()) : undefined
  return recorded && existsSync(recorded) ? recorded : running
}

/**
 * Writes the file only if it differs, so that it also works on a read-only home that already has it. Returns whether it
 * wrote.
 */
function place(file: string, content: Buffer, mode: number): boolean {
  const found = lstatSync(file, { throwIfNoEntry: false })
  const isInPlace = found?.size === content.length && (found.mode & mode) === mode && readFileSync(file).equals(content)
  if (!isInPlace) replaceFile(file, content, { mode, durable: true })
  return !isInPlace
}

/** Links `nodbell` into ~/.local/bin if that is on the PATH and the name is free, or else says how to call it. */
export function offerCommand(): void {
  // npx and npm scripts put it on the PATH for one run only.
  const found = which.sync('nodbell', { all: true, nothrow: true }) ?? []
  if (found.some((path) => !path.includes('/node_modules/.bin/'))) return
  const folder = join(homedir(), '.local/bin')
  const link = join(folder, 'nodbell')
  const isOnPath = (process.env.PATH ?? '').split(delimiter).some((entry) => entry && resolve(entry) === folder)
  if (isOnPath && !lstatSync(link, { throwIfNoEntry: false })) {
    mkdirSync(folder, { recursive: true })
    symlinkSync(launcherFile(), link)
    say(words.linked(link))
  } else say(words.howToCall(`export PATH="$PATH":${quote(dirname(launcherFile()))}`))
}
