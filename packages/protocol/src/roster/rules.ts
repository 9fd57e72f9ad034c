import { type Bytes, decode, encode, sha256 } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { limits } from '../limits.ts'
import { importPublic, orForged } from '../sealing/boxes.ts'
import { importVerifier, readSigned, readStatement, verify } from '../sealing/statements.ts'
import { Change, FirstEntry } from './changes.ts'
import { anyMember, currentMember, devicesOf, type Member, passedThrough, type Roster } from './roster.ts'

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

/**
 * The roster after these entries; the given one is left as it is. An entry that it has already is passed over.
 * Throws `roster_forked` for a genuine entry that takes another's place, and `bad_entry` or `forged` for the rest.
 */
export async function extendRoster(before: Roster, entries: string[]): Promise<Roster> {
  if (entries.length === 0) return before
  const roster = structuredClone(before)
  for (const entry of entries) {
    const signed = await readStatement(decode(entry), 'entry', Change)
    const { account, sender, head, content } = signed.value
    const { id, hash } = await identify(signed.payload)
    if (roster.hashes[head.seq] === hash) continue

    const signer = anyMember(roster, sender)
    if (!signer || account !== roster.account || !passedThrough(roster, head)) throw new NodbellError('bad_entry')
    await verify(signed, signer.signKey)
    if (head.seq < roster.hashes.length) throw new NodbellError('roster_forked')
    if (content.op === 'add') await checkKeys(content)
    apply(roster, signer, content, id)
    roster.hashes.push(hash)
  }
  return roster
}

function apply(roster: Roster, signer: Member, change: Change, id: string): void {
  const seq = roster.hashes.length + 1
  const leaves = change.op === 'remove' && change.member === signer.id
  if (signer.removedAt || (signer.role === 'machine' && !leaves)) throw new NodbellError('bad_entry')
  if (change.op !== 'remove' && seq > limits.rosterEntries) throw new NodbellError('roster_full')

  switch (change.op) {
    case 'add': {
      const { role, signKey, sealKey, name } = change
      if (roster.members.some((member) => member.signKey === signKey)) throw new NodbellError('already_member')
      if (roster.members.length >= limits.members) throw new NodbellError('too_many_members')
      if (role === 'device' && devicesOf(roster).length >= limits.devices) throw new NodbellError('too_many_devices')
      roster.members.push({ id, role, signKey, sealKey, name, addedAt: seq, addedBy: signer.id })
      return
    }
    case 'remove': {
      const member = currentMember(roster, change.member)
      if (!member) throw new NodbellError('bad_entry')
      if (member.role === 'device' && devicesOf(roster).length === 1) throw new NodbellError('last_device')
      roster.members.splice(roster.members.indexOf(member), 1)
      roster.removed[member.id] = { ...member, removedAt: seq }
      return
    }
    case 'passkey': {
      const { credential, publicKey, origin } = change
      roster.passkeys.push({ id, device: signer.id, credential, publicKey, origin, addedAt: seq })
      return
    }
    case 'vouch':
      roster.vouches.push({ subject: change.subject, assertion: change.assertion, addedAt: seq })
  }
}

/** Taken over the signed bytes and not the signature, since anyone can turn an ECDSA signature into another. */
async function identify(payload: Bytes): Promise<{ id: string; hash: string }> {
  const digest = await sha256(payload)
  return { id: encode(digest.slice(0, 16)), hash: encode(digest) }
}

/** One key off the curve would make sealing fail for the whole account. */
async function checkKeys({ signKey, sealKey }: { signKey: string; sealKey: string }): Promise<void> {
  await orForged(() => Promise.all([importVerifier(signKey), importPublic(sealKey)]))
}
