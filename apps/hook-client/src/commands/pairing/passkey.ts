import {
  acceptedUnder,
  currentMember,
  devicesOf,
  headOf,
  nameOf,
  type PasskeyPolicy,
  passedThrough,
  type Roster,
} from '#protocol'
import type { Machine } from '../../machine/machine.ts'
import { replacePairing } from '../../machine/pairing-file.ts'
import { columns } from '../../system/columns.ts'
import { openDialogue } from '../../system/confirm.ts'
import { describe, Problem, UsageProblem } from '../../system/problem.ts'
import { say, warn } from '../../system/terminal.ts'
import { words } from './words.ts'

/** Sets the passkey check. From then on it accepts today's devices and passkeys, once the user has confirmed any new one. */
export async function setPasskey(machine: Machine, typed = 'off'): Promise<void> {
  const level = typed.trim().toLowerCase()
  const { pairing } = machine
  if (level === 'off') return replacePairing(pairing, { ...pairing, passkey: undefined })
  if (level !== 'flagged' && level !== 'always') throw new UsageProblem(words.badLevel)

  const former = pairing.passkey
  const passkey = await renew(machine, level).catch((error) => {
    if (!former || former.level === level) throw error
    // The level can be changed without the relay, and without accepting anything new.
    warn(words.levelOnly(describe(error)))
    return { ...former, level } satisfies PasskeyPolicy
  })
  const roster = await machine.roster()
  const head = passedThrough(roster, pairing.head) ? headOf(roster) : pairing.head
  await replacePairing(pairing, { ...pairing, head, passkey })
  if (currentMember(roster, machine.self.id)?.isExported) say(words.exportAgain)
}

async function renew(machine: Machine, level: PasskeyPolicy['level']): Promise<PasskeyPolicy> {
  await machine.sync()
  const roster = await machine.atHead(async (known) => known)
  await confirmNew(machine, roster, machine.pairing.passkey)
  const { seq, hash } = headOf(roster)
  return { level, since: seq, head: hash }
}

async function confirmNew({ self }: Machine, roster: Roster, former: PasskeyPolicy | undefined): Promise<void> {
  const confirmed = former ? await acceptedUnder(roster, former, () => false) : new Set()
  const devices = devicesOf(roster).map((device) => {
    const passkeys = roster.passkeys.filter((passkey) => passkey.device === device.id)
    return { device, count: passkeys.length, isNew: [device, ...passkeys].some(({ id }) => !confirmed.has(id)) }
  })
  if (devices.every(({ count }) => count === 0)) throw new Problem(words.noPasskey)
  if (!devices.some(({ isNew }) => isNew)) return

  const rows = devices.map(async ({ device, count, isNew }) => {
    const passkeys = words.passkeys(count)
    return [await nameOf(self, device), former && isNew ? words.changed(passkeys) : passkeys] as const
  })
  say(columns(await Promise.all(rows)))
  const dialogue = openDialogue()
  const isAccepted = await dialogue.confirm(words.acceptPasskeys).finally(dialogue.close)
  if (!isAccepted) throw new Problem(words.passkeysRefused)
}
