import { type Head, headOf, NodbellError, type Roster } from '#protocol'

export function refuseNewerHead(roster: Roster, head: Head): void {
  if (head.seq > roster.hashes.length) throw new NodbellError('relay_behind', { head: headOf(roster) })
}

/** Throws unless a message was sealed at the roster's head, and to exactly these members. */
export function checkSealedFor(roster: Roster, head: Head, keys: Record<string, string>, recipients: string[]): void {
  refuseNewerHead(roster, head)
  const own = headOf(roster)
  if (head.seq !== own.seq || head.hash !== own.hash) throw new NodbellError('old_head')
  if (Object.keys(keys).length !== recipients.length || !recipients.every((id) => id in keys)) {
    throw new NodbellError('bad_request', { detail: 'keys' })
  }
}
