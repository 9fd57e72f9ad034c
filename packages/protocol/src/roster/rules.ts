// What each kind of entry does to a roster. `verify.ts` decides which entries are taken at all.
import { NodbellError } from '../errors.ts'
import { limits } from '../limits.ts'
import type { Change } from './changes.ts'
import { anyMember, devicesOf, everyMember, type Member, type Roster } from './roster.ts'

/** An entry whose signature has been verified, and its place among the others. */
export interface Placed {
  id: string
  seq: number
  signer: Member
  change: Change
  /** The entries that its signer did not know of, by `seq`. There are some only where the roster has forked. */
  unseen: Set<number>
}

/**
 * Applies an entry to the roster, and returns the members that it removed. An entry whose signer has been removed can
 * come only from a fork. Such an entry can remove members, and has no other effect.
 */
export function applyEntry(roster: Roster, entry: Placed): Member[] {
  const { id, seq, signer, change } = entry
  if (!maySign(signer, change)) throw new NodbellError('bad_entry')
  if (signer.role === 'machine' && change.op !== 'remove') countEntry(signer)
  const removed = change.op === 'remove' ? remove(roster, entry, change.member) : []
  if (seq > limits.rosterEntries && removed.length === 0) throw new NodbellError('roster_full')
  if (change.op === 'add') add(roster, entry, change)
  if (signer.removedAt) return removed

  if (change.op === 'rename') known(roster, change.member).name = change.name
  if (change.op === 'export') signer.isExported = true
  if (change.op === 'vouch') roster.vouches.push({ subject: change.subject, assertion: change.assertion, addedAt: seq })
  if (change.op === 'passkey') {
    const { credential, publicKey, origin } = change
    roster.passkeys.push({ id, device: signer.id, credential, publicKey, origin, addedAt: seq })
  }
  return removed
}

function maySign({ id, role }: Member, change: Change): boolean {
  if (change.op === 'export') return role === 'machine'
  return role === 'device' || change.op === 'merge' || (change.op === 'remove' && change.member === id)
}

function countEntry(machine: Member): void {
  machine.entryCount = (machine.entryCount ?? 0) + 1
  if (machine.entryCount > limits.entriesPerMachine) throw new NodbellError('roster_full')
}

function add(roster: Roster, { id, seq, signer, unseen }: Placed, change: Extract<Change, { op: 'add' }>): void {
  const { role, signKey, sealKey, name } = change
  const member: Member = { id, role, signKey, sealKey, name, addedAt: seq, addedBy: signer.id }
  // On a forked branch, the new member counts as removed if another branch has removed its signer or the same key.
  const { removedAt, removedBy } = signer.removedAt ? signer : (removedUnseen(roster, signKey, unseen) ?? member)
  if (removedAt) {
    roster.removed[id] = { ...member, removedAt, removedBy }
    return
  }
  if (unseen.size === 0 && roster.members.some((other) => other.signKey === signKey))
    throw new NodbellError('already_member')
  if (roster.members.length >= limits.members) throw new NodbellError('too_many_members')
  if (role === 'device' && devicesOf(roster).length >= limits.devices) throw new NodbellError('too_many_devices')
  roster.members.push(member)
}

function removedUnseen(roster: Roster, signKey: string, unseen: Set<number>): Member | undefined {
  if (unseen.size === 0) return undefined
  return Object.values(roster.removed).find((member) => member.signKey === signKey && unseen.has(member.removedAt ?? 0))
}

function remove(roster: Roster, { seq, signer, unseen }: Placed, id: string): Member[] {
  const target = known(roster, id)
  if (unseen.size === 0 && target.removedAt) throw new NodbellError('bad_entry')
  if (unseen.size === 0 && target.role === 'device' && devicesOf(roster).length === 1)
    throw new NodbellError('last_device')

  // After a fork, the target may have added members that the signer did not know of. They are removed too, recursively.
  const ids = new Set([id])
  const newcomers = unseen.size === 0 ? [] : everyMember(roster).filter(({ addedAt }) => unseen.has(addedAt))
  for (const member of newcomers.sort((a, b) => a.addedAt - b.addedAt))
    if (ids.has(member.addedBy) || member.signKey === target.signKey) ids.add(member.id)

  const removed = roster.members.filter((member) => ids.has(member.id))
  roster.members = roster.members.filter((member) => !ids.has(member.id))
  for (const member of removed) roster.removed[member.id] = { ...member, removedAt: seq, removedBy: signer.id }
  return removed
}

function known(roster: Roster, id: string): Member {
  const member = anyMember(roster, id)
  if (!member) throw new NodbellError('bad_entry')
  return member
}
