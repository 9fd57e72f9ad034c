// A roster is a set of signed entries, each of which names its parent. Normally they form one chain. A relay that has
// lost data may accept a second child of the same entry, and a member then joins the two branches with a `merge` entry.
// Entries are never dropped, and membership does not depend on the order in which the branches arrive.
import { type Bytes, decode, encode, sha256 } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { importPublic, orForged } from '../sealing/boxes.ts'
import { importVerifier, readSigned, readStatement, SIGNATURE_BYTES, verify } from '../sealing/statements.ts'
import { Change, FirstEntry } from './changes.ts'
import { anyMember, historyOf, type Member, type Roster } from './roster.ts'
import { applyEntry } from './rules.ts'

/** Verifies a whole roster, from its first entry. */
export async function verifyRoster([first, ...rest]: string[]): Promise<Roster> {
  const signed = await readSigned(decode(first ?? ''), FirstEntry)
  const { content } = signed.value
  await verify(signed, content.signKey)
  await checkKeys(content)
  const { id, hash } = await identify(signed.payload)
  const founder: Member = { id, role: 'device', ...content, addedAt: 1, addedBy: id }
  return extendRoster({ account: id, hashes: [hash], members: [founder], removed: {}, passkeys: [], vouches: [] }, rest)
}

/** The roster after these entries. Throws as `combineRoster` does, and `bad_entry` unless they leave it whole. */
export async function extendRoster(before: Roster, entries: string[]): Promise<Roster> {
  const { roster, state } = await combineRoster(before, entries)
  if (state !== 'whole') throw new NodbellError('bad_entry')
  return roster
}

export interface Combination {
  roster: Roster
  /** The entries that were new to it. */
  added: string[]
  /**
   * - `whole`: its last entry comes after all others, and a member signed it. Only such a roster is stored or used.
   * - `forked`: it needs a `merge` entry to be whole.
   * - `contested`: someone who had been removed has removed a member. That counts only once a member has built on it,
   *   and never against the remover's own remover. Otherwise a stolen phone could always strike back.
   */
  state: 'whole' | 'forked' | 'contested'
}

/**
 * Returns a whole roster with these entries added, and does not modify `before`. Entries that it already has are
 * skipped. Throws `forged` for an entry that is not genuine, `old_head` for one whose parent is missing, and
 * `bad_entry` or a limit's code for one that breaks the rules.
 */
export async function combineRoster(before: Roster, entries: string[]): Promise<Combination> {
  if (entries.length === 0) return { roster: before, added: [], state: 'whole' }
  const roster = structuredClone(before)
  const places = new Map(roster.hashes.map((hash, index) => [hash, index + 1]))
  const added: string[] = []
  /** The tips of the branches, which are the entries that have no child. */
  const tips = new Set([roster.hashes.length])
  /** Removals by removed members, which no member has built on yet. */
  let unconfirmed: number[] = []
  let isMutual = false
  let endsWithMember = true

  for (const entry of entries) {
    const signed = await readStatement(decode(entry), 'entry', Change)
    const { account, sender, head, content: change } = signed.value
    const { id, hash } = await identify(signed.payload)
    if (places.has(hash)) continue
    if (account !== roster.account) throw new NodbellError('bad_entry')
    const parents = [head.hash, ...(change.op === 'merge' ? [change.branch] : [])].map((one) => places.get(one) ?? 0)
    if (parents.includes(0)) throw new NodbellError('old_head')
    const signer = anyMember(roster, sender)
    if (!signer) throw new NodbellError('bad_entry')
    await verify(signed, signer.signKey)
    if (change.op === 'add') await checkKeys(change)

    const seq = roster.hashes.push(hash)
    places.set(hash, seq)
    added.push(entry)
    if (parents.some((parent) => parent !== seq - 1)) roster.parents = { ...roster.parents, [seq]: parents }
    for (const parent of parents) tips.delete(parent)
    const unseen = tips.size === 0 ? new Set<number>() : unseenBy(roster, seq)
    tips.add(seq)

    const removed = applyEntry(roster, { id, seq, signer, change, unseen })
    endsWithMember = !signer.removedAt
    if (endsWithMember) unconfirmed = unconfirmed.filter((removal) => unseen.has(removal))
    else if (removed.length > 0) unconfirmed.push(seq)
    isMutual ||= removed.some((member) => member.id === signer.removedBy)
  }

  const isContested = isMutual || unconfirmed.length > 0
  return { roster, added, state: isContested ? 'contested' : tips.size === 1 && endsWithMember ? 'whole' : 'forked' }
}

/** Hashes an entry without verifying it. Trust the entry only if a verified roster has that hash. */
export async function hashOfEntry(entry: string): Promise<string> {
  return (await identify(decode(entry).subarray(SIGNATURE_BYTES))).hash
}

function unseenBy(roster: Roster, seq: number): Set<number> {
  const history = historyOf(roster, seq)
  return new Set(roster.hashes.map((_, index) => index + 1).filter((other) => !history.has(other)))
}

/**
 * Hashes the signed bytes without the signature, because anyone can derive a second valid ECDSA signature from the
 * first.
 */
async function identify(payload: Bytes): Promise<{ id: string; hash: string }> {
  const digest = await sha256(payload)
  return { id: encode(digest.slice(0, 16)), hash: encode(digest) }
}

/** Keys are checked on entry, because one that is not on the curve would make sealing fail for the whole account. */
async function checkKeys({ signKey, sealKey }: { signKey: string; sealKey: string }): Promise<void> {
  await orForged(() => Promise.all([importVerifier(signKey), importPublic(sealKey)]))
}
