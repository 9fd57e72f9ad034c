import { existsSync } from 'node:fs'
import type { FoundAgent } from '../../agents/finding.ts'
import type { AgentSetup, Scope } from '../../agents/setup.ts'
import { setups } from '../../agents/setups.ts'
import { readConfig } from '../../machine/config-file.ts'
import { agreeTo, needsConsent } from '../../machine/consent.ts'
import { readPairing, usesSecret } from '../../machine/pairing-file.ts'
import { type Dialogue, openDialogue } from '../../system/confirm.ts'
import { withSettingsLock } from '../../system/lock.ts'
import { ifThere } from '../../system/processes.ts'
import { say } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { launcherFile, ownerOf, toHook, usualLauncherFile } from './command-line.ts'
import { installClient, offerCommand } from './launcher.ts'
import {
  agentOption,
  fileFor,
  type Place,
  parseAgent,
  parseScope,
  placesOf,
  projectRoot,
  scopeOption,
} from './places.ts'
import { ownHooks, readSettings, setHooks } from './settings-file.ts'
import { words } from './words.ts'

export const command = defineCommand({
  summary: words.installSummary,
  details: words.installDetails,
  options: { scope: scopeOption, agent: agentOption, refresh: { type: 'boolean', help: words.refreshOption } },
  async run({ scope, agent, refresh }) {
    if (refresh) await refreshInstalled()
    else await installHooks({ scope: parseScope(scope), agents: agent })
    return 0
  },
})

export interface Installing {
  scope?: Scope | undefined
  /**
   * The agents' names. Without any, it installs for the default agent, and for each other that is found and that the
   * user confirms.
   */
  agents?: string[] | undefined
  /** The caller's own, if it reads standard input too. */
  dialogue?: Dialogue | undefined
}

/** Installs the client and its hooks, and prints what it did. Safe to repeat. */
export async function installHooks({ scope = 'user', agents, dialogue }: Installing = {}): Promise<void> {
  const chosen = agents?.length ? agents.map(parseAgent) : await chooseAgents(scope, dialogue)
  const targets = chosen.flatMap((setup) => [{ setup, scope, file: fileFor(setup, scope) }, ...toAlign(setup, scope)])
  // All files are read first, so that one invalid file stops the install before anything is written.
  for (const { file } of targets) readSettings(file)
  installClient(scope)

  for (const { setup, scope, file } of targets) {
    const found = setup.find()
    const hooks = setup.entries(found?.version).map((entry) => toHook(entry, scope))
    const changed = await setHooks(file, (owner) => owner === 'hook', hooks)
    say(changed ? words.installed(setup.title, file) : words.alreadyInstalled(setup.title, file))
    if (!found) say(words.agentNotFound(setup.title))
    if (changed && setup.nextStep) say(setup.nextStep)
    if (scope === 'user') await alignMod(setup, found)
  }
  await withSettingsLock(offerCommand)
  await askConsent(dialogue)
}

/** Installs or removes the agent's mod, according to the setting `mod`. */
async function alignMod(setup: AgentSetup, found: FoundAgent | undefined): Promise<void> {
  const mod = await setup.mod?.()
  const news = readConfig(() => {}).mod ? mod?.install(found, launcherFile()) : mod?.remove()
  if (news) say(news)
}

/** For a change of the setting `mod`. An agent that lacks the hooks gets no mod. */
export async function alignMods(): Promise<void> {
  const hooked = installedHooks().filter(({ scope, hooks }) => scope === 'user' && hooks)
  for (const setup of hooked.map(({ agent }) => parseAgent(agent))) if (setup.mod) await alignMod(setup, setup.find())
}

/** Asks once whether the devices of a pairing of 0.1.0 may do more than answer. */
async function askConsent(given: Dialogue | undefined): Promise<void> {
  const pairing = ifThere(readPairing)
  if (!pairing || pairing.allows) return
  if (!process.stdin.isTTY || usesSecret()) return say(words.howToAgree)
  const dialogue = given ?? openDialogue()
  try {
    await agreeTo((await dialogue.confirm(words.askConsent)) ? needsConsent : [])
  } finally {
    if (!given) dialogue.close()
  }
}

/** Brings what is installed up to this version, and adds nothing to an agent or a scope that had no hooks. */
async function refreshInstalled(): Promise<void> {
  if (!existsSync(launcherFile())) return
  installClient('user')
  for (const { scope, agent, hooks } of installedHooks()) if (hooks) await installHooks({ scope, agents: [agent] })
}

/** A project's hooks name the usual place. Those of other scopes must then name it too, or the agent would run both. */
function toAlign(setup: AgentSetup, scope: Scope): Place[] {
  if (scope !== 'project' || launcherFile() === usualLauncherFile()) return []
  return placesOf(setup).filter((place) => place.scope !== scope && ownersIn(place.file).includes('hook'))
}

async function chooseAgents(scope: Scope, given: Dialogue | undefined): Promise<AgentSetup[]> {
  const installed = installedHooks().filter((place) => place.hooks && place.scope === scope)
  const chosen = setups.filter(({ name, isDefault }) => isDefault || installed.some(({ agent }) => agent === name))
  const offered = setups.filter(
    (setup) => !chosen.includes(setup) && setup.settingsFile(scope, projectRoot()) && setup.find(),
  )
  if (!process.stdin.isTTY || offered.length === 0) {
    for (const { title, name } of offered) say(words.alsoFound(title, name))
    return chosen
  }
  const dialogue = given ?? openDialogue()
  try {
    for (const setup of offered) if (await dialogue.confirm(words.offer(setup.title))) chosen.push(setup)
    return chosen
  } finally {
    if (!given) dialogue.close()
  }
}

export interface Installed {
  /** As `--agent` takes it. */
  agent: string
  title: string
  scope: Scope
  file: string
  /** Whether it has the hooks that ring. */
  hooks: boolean
  recipes: string[]
}

/**
 * Lists the settings files that apply here and contain our hooks or recipes. Unreadable files are skipped, because the
 * agent ignores them too.
 */
export function installedHooks(): Installed[] {
  return setups.flatMap(placesOf).flatMap(({ setup, scope, file }) => {
    const owners = ownersIn(file)
    const recipes = owners.filter((owner) => owner !== 'hook')
    const place = { agent: setup.name, title: setup.title, scope, file, hooks: owners.includes('hook'), recipes }
    return owners.length > 0 ? [place] : []
  })
}

function ownersIn(file: string): string[] {
  try {
    return [...new Set(ownHooks(readSettings(file).text).flatMap(({ hook }) => ownerOf(hook.command) ?? []))]
  } catch {
    return []
  }
}
