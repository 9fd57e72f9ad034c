import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { api, call } from '#protocol'
import type { Config } from '../../machine/config.ts'
import {
  foldersIn,
  formatValue,
  normalName,
  readConfig,
  settingNamed,
  settings,
  writeSetting,
} from '../../machine/config-file.ts'
import { agreeTo, type Consent, hasAgreed, needsConsent } from '../../machine/consent.ts'
import { type Machine, requireMachine } from '../../machine/machine.ts'
import { relayAt } from '../../machine/network.ts'
import { readPairing, replacePairing } from '../../machine/pairing-file.ts'
import { columns } from '../../system/columns.ts'
import { Problem, UsageProblem } from '../../system/problem.ts'
import { ifThere } from '../../system/processes.ts'
import { say, warn } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { parseAddress } from '../pairing/address.ts'
import { setPasskey } from '../pairing/passkey.ts'
import { words } from './words.ts'

/** Settings that belong to the pairing, and so travel with an exported secret. */
const ofPairing: Record<string, { help: string; set(machine: Machine, value: string | undefined): Promise<void> }> = {
  passkey: { help: words.passkeyHelp, set: setPasskey },
  relay: { help: words.relayHelp, set: setRelay },
}

export const command = defineCommand({
  operands: '[get NAME | set NAME VALUE | unset NAME]',
  most: 3,
  summary: words.configSummary,
  details: columns([
    ...Object.entries(settings).map(([name, { help, takes }]) => [name, `${help} (${takes})`] as const),
    ...Object.entries(ofPairing).map(([name, { help }]) => [name, help] as const),
  ]),
  options: {},
  async run(_, [action, typedName, typedValue]) {
    if (action === undefined) {
      say(columns(Object.entries(currentValues())))
      return 0
    }
    if (
      typedName === undefined ||
      !['get', 'set', 'unset'].includes(action) ||
      (action === 'set') !== (typedValue !== undefined)
    ) {
      throw new UsageProblem(words.configUsage)
    }
    const special = Object.hasOwn(ofPairing, normalName(typedName)) ? ofPairing[normalName(typedName)] : undefined
    const name = special ? normalName(typedName) : settingNamed(typedName)
    const value = name === 'start-in' && typedValue ? wholePaths(typedValue) : typedValue
    if (action !== 'get')
      await (special ? special.set(await requireMachine(), value) : writeSetting(settingNamed(name), value))
    const consent = needsConsent.filter((what) => what === name)
    if (action === 'set' && consent.length > 0 && readConfig()[name as Consent]) await agreeTo(consent)
    if (action !== 'get' && name === 'mod') await (await import('../install/install.ts')).alignMods()
    const now = currentValues()[name]
    say(action === 'get' ? now : `${name}: ${now}`)
    if (action === 'set' && name === 'start-in' && now !== 'off') await awaitStarts()
    return 0
  },
})

/** On the command line, a folder may be named from the working directory. It must exist. */
function wholePaths(typed: string): string {
  const folders = foldersIn(typed).map((folder) => resolve(folder))
  const wrong = folders.find((folder) => folder.includes(':') || !ifThere(() => statSync(folder).isDirectory()))
  if (wrong) throw new Problem(words.noFolder(wrong))
  return folders.join(':')
}

/**
 * Starts the link, which then keeps running, and reports anything that would still stop a device from starting an
 * agent.
 */
async function awaitStarts(): Promise<void> {
  const pairing = readPairing()
  if (!pairing) return warn(words.startsNeedPairing)
  await (await import('../link/link.ts')).startOrFail()
  if (!readConfig().replies || !hasAgreed(pairing, 'replies')) warn(words.startsNeedReplies)
}

function currentValues(): Record<string, string> {
  const config = readConfig()
  const pairing = readPairing()
  const names = Object.keys(settings) as (keyof Config)[]
  const unagreed = needsConsent.filter((name) => pairing && config[name] && !hasAgreed(pairing, name))
  return {
    ...Object.fromEntries(names.map((name) => [name, formatValue(name, config[name])])),
    ...Object.fromEntries(unagreed.map((name) => [name, words.notAgreed(name)])),
    passkey: pairing?.passkey?.level ?? 'off',
    relay: pairing?.relay ?? '',
  }
}

async function setRelay({ pairing }: Machine, typed: string | undefined): Promise<void> {
  if (typed === undefined) throw new UsageProblem(words.configUsage)
  const relay = parseAddress(typed).origin
  await call(relayAt(relay, pairing.network), api.about, {})
  await replacePairing(pairing, { ...pairing, relay })
}
