import type { Head, Role } from '../fields.ts'
import type { Assertion } from './changes.ts'

export interface Member {
  /** The first 128 bits of the hash of the entry that added it. */
  id: string
  role: Role
  signKey: string
  sealKey: string
  /** Encrypted under the account key: see `openName`. */
  name: string
  /** The `seq` of the entry that added it. */
  addedAt: number
  /** The first device added itself. */
  addedBy: string
  removedAt?: number
}

export interface Passkey {
  id: string
  device: string
  credential: string
  publicKey: string
  origin: string
  addedAt: number
}

export interface Vouch {
  subject: string
  assertion: Assertion
  addedAt: number
}

/** What a verified list of entries amounts to. Plain JSON, so it can be stored and read back without verifying again. */
export interface Roster {
  /** The first 128 bits of the hash of the first entry. */
  account: string
  hashes: string[]
  members: Member[]
  removed: Record<string, Member>
  passkeys: Passkey[]
  vouches: Vouch[]
}

export function headOf({ hashes }: Roster): Head {
  return { seq: hashes.length, hash: hashes.at(-1) as string }
}

/** Whether the roster is at this head, or passed through it. */
export function passedThrough(roster: Roster, head: Head): boolean {
  return roster.hashes[head.seq - 1] === head.hash
}

export function devicesOf(roster: Roster): Member[] {
  return roster.members.filter(({ role }) => role === 'device')
}

/** A member of today. */
export function currentMember(roster: Roster, id: string): Member | undefined {
  return roster.members.find((member) => member.id === id)
}

/** A member of today, or one that was removed. */
export function anyMember(roster: Roster, id: string): Member | undefined {
  return currentMember(roster, id) ?? roster.removed[id]
}

/** The member, if it was in the roster when that had `seq` entries. */
export function memberAt(roster: Roster, id: string, seq: number): Member | undefined {
  const member = anyMember(roster, id)
  return member && member.addedAt <= seq && seq < (member.removedAt ?? Infinity) ? member : undefined
}
