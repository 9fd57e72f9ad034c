import { type Head, headOf, NodbellError, passedThrough, type Roster } from '#protocol'

/** Throws `relay_behind` when the caller has an entry that the relay lacks. */
export function refuseUnknownHead(roster: Roster, head: Head): void {
  if (!passedThrough(roster, head)) throw new NodbellError('relay_behind')
}

/** Throws unless a message was sealed at the roster's head. */
export function checkHead(roster: Roster, head: Head): void {
  refuseUnknownHead(roster, head)
  const own = headOf(roster)
  if (head.seq !== own.seq || head.hash !== own.hash) throw new NodbellError('old_head')
}

/** Throws unless a message was sealed to exactly these members. */
export function checkRecipients(keys: Record<string, string>, recipients: string[]): void {
  if (Object.keys(keys).length !== recipients.length || !recipients.every((id) => id in keys)) {
    throw new NodbellError('bad_request', { detail: 'keys' })
  }
}
