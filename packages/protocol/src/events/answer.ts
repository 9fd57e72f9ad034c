import * as v from 'valibot'
import { hashOf, utf8 } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { Hash, Time } from '../fields.ts'
import { limits } from '../limits.ts'
import { Assertion } from '../roster/changes.ts'
import { devicesOf, type Member, type Roster } from '../roster/roster.ts'
import { type Self, statementOf, unsealStatement } from '../roster/self.ts'
import { type Sealed, type SealedCopy, seal, unseal } from '../sealing/boxes.ts'
import { sign } from '../sealing/statements.ts'
import { Decision, fits } from './decision.ts'
import type { Incoming, Outgoing } from './event.ts'
import { checkAccepted, checkPasskey } from './passkey-check.ts'
import { answerChallenge, isPlainDeny, needsPasskey } from './passkeys.ts'

/**
 * Answers are padded to at least this size. It fits a reason or a passkey's assertion, so an allow and a deny look
 * alike.
 */
const SMALLEST = 2048

const Content = v.object({ request: Hash, decision: Decision, at: Time, assertion: v.optional(Assertion) })

export interface Answer {
  device: Member
  decision: Decision
  /** When it was answered, by the device's clock. It is used only for display. */
  at: number
  assertion?: Assertion | undefined
  /** The hash by which a receipt refers to this answer. */
  hash: string
}

/** Sealed to the machine, and to every device so that each can show who answered and how. Throws `too_large` past the limit. */
export async function sealAnswer(
  self: Self,
  roster: Roster,
  event: Pick<Incoming, 'id' | 'machine' | 'preview'>,
  decision: Decision,
  assertion?: Assertion,
): Promise<Sealed> {
  const content = { request: event.preview.body, decision, at: Date.now(), assertion }
  const signed = await sign(self.keys, statementOf(self, roster, 'answer', content, event.id), SMALLEST)
  if (signed.length > limits.answerBytes) throw new NodbellError('too_large')
  return seal(signed, [event.machine, ...devicesOf(roster)])
}

/**
 * Opens an answer for the history. It checks that the answer is for this request, and that its signer was a device at
 * the time.
 */
export async function readAnswer(
  self: Self,
  roster: Roster,
  event: { id: string; preview: { body: string } },
  sealed: SealedCopy,
): Promise<Answer> {
  const signed = await unseal(self.keys, sealed)
  const { sender, content } = await unsealStatement(roster, signed, {
    purpose: 'answer',
    role: 'device',
    event: event.id,
    content: Content,
  })
  const { request, ...rest } = content
  if (request !== event.preview.body) throw new NodbellError('forged')
  return { device: sender, ...rest, hash: await hashOf(utf8(sealed.box)) }
}

/**
 * Opens an answer for the waiting machine. Beyond what `readAnswer` checks, its signer must still be a device, the
 * request must offer its decision, and it must satisfy the passkey policy that the request was sent under.
 */
export async function unsealAnswer(
  self: Self,
  roster: Roster,
  { draft, preview }: Outgoing,
  sealed: SealedCopy,
): Promise<Answer> {
  const answer = await readAnswer(self, roster, { id: draft.id, preview }, sealed)
  const { device, decision, assertion } = answer
  if (device.removedAt) throw new NodbellError('member_removed')
  if (!fits(draft.body, decision)) throw new NodbellError('unfit_answer')
  const policy = draft.body.passkey
  if (!policy || isPlainDeny(decision)) return answer
  if (needsPasskey(draft.body, decision))
    await checkPasskey(roster, policy, device, await answerChallenge(draft.id, preview.body, decision), assertion)
  else await checkAccepted(roster, policy, device)
  return answer
}
