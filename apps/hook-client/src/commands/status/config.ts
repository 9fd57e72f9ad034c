import { api, call, headOf, type Roster } from '#protocol'
import type { Config } from '../../machine/config.ts'
import { formatValue, normalName, readConfig, settingNamed, settings, writeSetting } from '../../machine/config-file.ts'
import { agreeTo, type Consent, hasAgreed, needsConsent } from '../../machine/consent.ts'
import { type Machine, nameOf, requireMachine } from '../../machine/machine.ts'
import { relayAt } from '../../machine/network.ts'
import { readPairing, replacePairing } from '../../machine/pairing-file.ts'
import { columns } from '../../system/columns.ts'
import { openDialogue } from '../../system/confirm.ts'
import { Problem, UsageProblem } from '../../system/problem.ts'
import { say } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { parseAddress } from '../pairing/address.ts'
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
  async run(_, [action, typedName, value]) {
    if (action === undefined) {
      say(columns(Object.entries(currentValues())))
      return 0
    }
    if (
      typedName === undefined ||
      !['get', 'set', 'unset'].includes(action) ||
      (action === 'set') !== (value !== undefined)
    ) {
      throw new UsageProblem(words.configUsage)
    }
    const special = Object.hasOwn(ofPairing, normalName(typedName)) ? ofPairing[normalName(typedName)] : undefined
    const name = special ? normalName(typedName) : settingNamed(typedName)
    if (action !== 'get')
      await (special ? special.set(await requireMachine(), value) : writeSetting(settingNamed(name), value))
    const consent = needsConsent.filter((what) => what === name)
    if (action === 'set' && consent.length > 0 && readConfig()[name as Consent]) await agreeTo(consent)
    const now = currentValues()[name]
    say(action === 'get' ? now : `${name}: ${now}`)
    return 0
  },
})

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

async function setPasskey(machine: Machine, typed = 'off'): Promise<void> {
  const level = typed.trim().toLowerCase()
  const { pairing } = machine
  if (level === 'off') return replacePairing(pairing, { ...pairing, passkey: undefined })
  if (level !== 'flagged' && level !== 'always') throw new UsageProblem(words.passkeyHelp)
  // A change of level must not quietly accept whatever was added in between.
  if (pairing.passkey) return replacePairing(pairing, { ...pairing, passkey: { ...pairing.passkey, level } })

  const roster = await machine.sync()
  await confirmPasskeys(machine, roster)
  await replacePairing(pairing, { ...pairing, head: headOf(roster), passkey: { level, since: roster.hashes.length } })
}

async function confirmPasskeys(machine: Machine, { members, passkeys }: Roster): Promise<void> {
  const devices = members
    .filter(({ role }) => role === 'device')
    .map((device) => ({ device, count: passkeys.filter((key) => key.device === device.id).length }))
  if (devices.every(({ count }) => count === 0)) throw new Problem(words.noPasskey)
  say(
    columns(
      await Promise.all(
        devices.map(async ({ device, count }) => [await nameOf(machine, device), words.passkeys(count)] as const),
      ),
    ),
  )
  const dialogue = openDialogue()
  const isAccepted = await dialogue.confirm(words.acceptPasskeys).finally(dialogue.close)
  if (!isAccepted) throw new Problem(words.passkeysRefused)
}

async function setRelay({ pairing }: Machine, typed: string | undefined): Promise<void> {
  if (typed === undefined) throw new UsageProblem(words.configUsage)
  const relay = parseAddress(typed).origin
  await call(relayAt(relay, pairing.network), api.about, {})
  await replacePairing(pairing, { ...pairing, relay })
}
