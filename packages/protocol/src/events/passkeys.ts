import { type Bytes, sha256, utf8 } from '../bytes.ts'
import { anyMember, historyOf, type Passkey, type Roster, seqOf, type Vouch } from '../roster/roster.ts'
import type { Body, PasskeyPolicy, Subject } from './body.ts'
import type { Decision } from './decision.ts'

/** A denial with no reason for the agent to read. Any current device may send one, whatever the passkey policy. */
export function isPlainDeny(decision: Decision): boolean {
  return decision.kind === 'deny' && !decision.reason
}

/**
 * Whether the machine's policy requires a passkey for this decision. A plain denial never needs one. An edited command
 * and a standing rule count as flagged, because the request's risk flags do not cover them. Text that the user typed
 * counts too, because it could tell the agent anything that a message could.
 */
export function needsPasskey({ passkey, flags = [], subject }: Body, decision: Decision): boolean {
  if (!passkey || isPlainDeny(decision)) return false
  const reachesFurther = decision.kind === 'allow' && (decision.command !== undefined || !!decision.rules?.length)
  return passkey.level === 'always' || flags.length > 0 || reachesFurther || hasOwnWords(subject, decision)
}

/** Whether the decision holds text that the request did not offer. */
function hasOwnWords(subject: Subject, decision: Decision): boolean {
  if (decision.kind === 'choose' && subject.kind === 'questions') {
    const isOffered = (index: number, part: string): boolean =>
      !!subject.questions[index]?.options.some(({ label }) => label === part)
    return decision.answers.some((answer, index) => answer.some((part) => !isOffered(index, part)))
  }
  if (decision.kind === 'fill' && subject.kind === 'form') {
    const isText = (value: unknown): boolean => typeof value === 'string' || Array.isArray(value)
    return decision.values.some((value, index) => isText(value) && !subject.fields[index]?.options)
  }
  return decision.kind === 'deny'
}

/** What a passkey signs for an answer: this decision on this request, and nothing else. */
export function answerChallenge(event: string, request: string, decision: Decision): Promise<Bytes> {
  const fields = Object.entries(decision).filter(([, value]) => value !== undefined)
  return sha256(utf8(JSON.stringify(['answer', event, request, fields.sort(([a], [b]) => (a < b ? -1 : 1))])))
}

/**
 * The challenge that a passkey signs to vouch for a device or another passkey. The subject's id is the hash of its
 * roster entry, so the signature also covers its keys.
 */
export function vouchChallenge(account: string, subject: string): Promise<Bytes> {
  return sha256(utf8(JSON.stringify(['vouch', account, subject])))
}

/**
 * The ids of the devices and passkeys that count under a policy: those that the machine knew when the policy was set, and
 * those that an accepted passkey vouched for before its device was removed. `isGenuine` checks a vouch's assertion.
 */
export async function acceptedUnder(
  roster: Roster,
  { since, head }: PasskeyPolicy,
  isGenuine: (vouch: Vouch, by: Passkey) => Promise<boolean> | boolean,
): Promise<Set<string>> {
  // This compares histories and not entry numbers, because after a fork a later entry can have a lower number.
  const history = historyOf(roster, head === undefined ? since : seqOf(roster, head))
  const known = new Set([...history].reverse().slice(0, since))
  const accepted = new Set(
    [...roster.members, ...roster.passkeys].filter(({ addedAt }) => known.has(addedAt)).map(({ id }) => id),
  )
  const passkeys = new Map(roster.passkeys.map((passkey) => [passkey.id, passkey]))
  for (const vouch of roster.vouches) {
    const by = passkeys.get(vouch.assertion.passkey)
    if (by && accepted.has(by.id) && isBeforeRemoval(roster, vouch, by.device) && (await isGenuine(vouch, by))) {
      accepted.add(vouch.subject).add(passkeys.get(vouch.subject)?.device ?? vouch.subject)
    }
  }
  return accepted
}

function isBeforeRemoval(roster: Roster, vouch: Vouch, device: string): boolean {
  const removedAt = anyMember(roster, device)?.removedAt
  return !removedAt || historyOf(roster, removedAt).has(vouch.addedAt)
}
