import type { Head, Role } from '../fields.ts'
import type { Assertion } from './changes.ts'

export interface Member {
  /** The first 128 bits of the hash of the entry that added it. */
  id: string
  role: Role
  signKey: string
  sealKey: string
  /** Encrypted under the account key: see `unsealName`. */
  name: string
  /** The `seq` of the entry that added it. */
  addedAt: number
  /** The first device added itself. */
  addedBy: string
  /** The `seq` of the entry that removed it. */
  removedAt?: number | undefined
  removedBy?: string | undefined
  /** A machine whose secret was exported, so that hosts which have no roster yet can start from it. */
  isExported?: boolean
  /** For a machine, how many `merge` and `export` entries it has signed. */
  entryCount?: number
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

/**
 * The state that results from a verified list of entries. It is plain JSON, so it can be stored and read back without
 * verifying again.
 */
export interface Roster {
  /** The first 128 bits of the hash of the first entry. */
  account: string
  /**
   * The entries' hashes, in the order in which they arrived. An entry's `seq` is its number in this list, from 1.
   * After a fork, two members may have the same entries in different orders.
   */
  hashes: string[]
  /** By `seq`, the entries that an entry follows, where that is not simply the one before it. */
  parents?: Record<number, number[]>
  members: Member[]
  removed: Record<string, Member>
  passkeys: Passkey[]
  vouches: Vouch[]
}

export function headOf({ hashes }: Roster): Head {
  return { seq: hashes.length, hash: hashes.at(-1) as string }
}

/** The `seq` of the entry with this hash, or 0 if the roster lacks it. */
export function seqOf(roster: Roster, hash: string): number {
  return roster.hashes.lastIndexOf(hash) + 1
}

/** Whether the roster has every entry of the one with this head. */
export function passedThrough(roster: Roster, head: Head): boolean {
  return seqOf(roster, head.hash) > 0
}

/** The entry `seq` and all of its ancestors, newest first. These are the entries that its signer knew. */
export function historyOf({ parents = {} }: Roster, seq: number): Set<number> {
  const [history, followed] = [new Set<number>(), new Set([seq])]
  for (let at = seq; at > 0; at--) {
    if (!followed.has(at)) continue
    history.add(at)
    for (const parent of parents[at] ?? [at - 1]) followed.add(parent)
  }
  return history
}

export function devicesOf(roster: Roster): Member[] {
  return roster.members.filter(({ role }) => role === 'device')
}

/** Finds a current member. */
export function currentMember(roster: Roster, id: string): Member | undefined {
  return roster.members.find((member) => member.id === id)
}

/** Finds a current or a removed member. */
export function anyMember(roster: Roster, id: string): Member | undefined {
  return currentMember(roster, id) ?? roster.removed[id]
}

export function everyMember(roster: Roster): Member[] {
  return [...roster.members, ...Object.values(roster.removed)]
}

/** The member, if it was in the roster whose last entry was `seq`. */
export function memberAt(roster: Roster, id: string, seq: number): Member | undefined {
  const member = anyMember(roster, id)
  if (!member || member.addedAt > seq) return undefined
  return member.removedAt && historyOf(roster, seq).has(member.removedAt) ? undefined : member
}
