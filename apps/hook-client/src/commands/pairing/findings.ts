// The checks with which `doctor` reports whose answers this machine would accept.
import { historyOf, type Member, nameOf, type Roster, seqOf, usablePasskeys } from '#protocol'
import { type Finding, fault, ok } from '../../agents/finding.ts'
import type { Machine } from '../../machine/machine.ts'
import { usesSecret } from '../../machine/pairing-file.ts'
import { words } from './words.ts'

export function checkMembership(machine: Machine, signal: AbortSignal): Promise<Finding[]> {
  return machine.atHead(
    async (roster) => [...(await checkPolicy(machine, roster)), ...(await checkSecret(machine, roster))],
    signal,
  )
}

async function checkPolicy({ pairing: { passkey } }: Machine, roster: Roster): Promise<Finding[]> {
  if (!passkey) return []
  const { length } = await usablePasskeys(roster, passkey)
  return [
    length > 0
      ? ok('passkey', `${passkey.level}: ${words.passkeys(length)}`)
      : fault('passkey', words.noUsablePasskey(passkey.level)),
  ]
}

/** A host that starts from the secret has only the relay's word for any removal that came after the export. */
async function checkSecret({ self, pairing }: Machine, roster: Roster): Promise<Finding[]> {
  if (!usesSecret()) return []
  const pinned = historyOf(roster, seqOf(roster, pairing.head.hash))
  const isMissed = ({ role, removedAt = 0 }: Member): boolean => role === 'device' && !pinned.has(removedAt)
  const missed = Object.values(roster.removed).filter(isMissed)
  if (missed.length === 0) return [ok('secret', words.secretIsCurrent)]
  const names = await Promise.all(missed.map((device) => nameOf(self, device)))
  return [fault('secret', words.secretIsOutdated(names.join(', ')))]
}
