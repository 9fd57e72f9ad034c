import * as v from 'valibot'
import { type Bytes, decode, derive, encode, fromUtf8, hashOf, utf8 } from '../bytes.ts'
import { NodbellError } from '../errors.ts'
import { limits } from '../limits.ts'
import { devicesOf, type Member, type Roster } from '../roster/roster.ts'
import { type Self, statementOf, unsealStatement } from '../roster/self.ts'
import { decrypt, encrypt, newSecretKey, unwrapKey, wrapKeyForEach } from '../sealing/boxes.ts'
import { paddedJson } from '../sealing/padding.ts'
import { SIGNATURE_BYTES, sign } from '../sealing/statements.ts'
import { cut } from '../text.ts'
import { Body } from './body.ts'
import { type Context, isOneTap, Preview, shortContext, summarize, type Urgency } from './preview.ts'

/** An event as a machine writes it. */
export interface EventDraft {
  /** The machine chooses the id, so that sending the event twice is harmless. */
  id: string
  request: boolean
  urgency: Urgency
  /** Any text that names the conversation on this machine. The relay sees a keyed hash of it. */
  conversation: string
  at: number
  late?: boolean
  context: Context
  /** The project's directory. */
  root?: string | undefined
  body: Body
}

/** An event that a machine holds in memory while it sends it and waits on it. */
export interface Outgoing {
  draft: EventDraft
  preview: Preview
  contentKey: Bytes
  sealedBody: string
}

/** An event that a device has verified. */
export interface Incoming {
  id: string
  /** It has `removedAt` if it has left the roster since, and then its requests cannot be answered. */
  machine: Member
  preview: Preview
  contentKey: Bytes
}

const bytesOf = (body: Body): Bytes => paddedJson(body, 512)

/** The hash by which an event's preview names this body. */
export const bodyHash = (body: Body): Promise<string> => hashOf(bytesOf(body))

/**
 * Encrypts the body and builds the preview, neither of which depends on the roster. Throws `too_large` for a body past
 * the limit.
 */
export async function prepareEvent(
  self: Self,
  draft: EventDraft,
  contentKey: Bytes = newSecretKey(),
): Promise<Outgoing> {
  const { request, urgency, at, late, body } = draft
  const bytes = bytesOf(body)
  if (bytes.length > limits.bodyBytes) throw new NodbellError('too_large')
  const [hash, sealedBody, thread] = await Promise.all([
    hashOf(bytes),
    encrypt(contentKey, bytes),
    threadOf(self, draft.conversation),
  ])
  const preview: Preview = {
    kind: body.subject.kind,
    request,
    urgency,
    thread,
    at,
    late,
    blocked: body.blocked && true,
    context: shortContext(draft.context),
    ...summarize(body.subject),
    flags: body.flags ?? [],
    oneTap: request && isOneTap(body, draft.root),
    body: hash,
  }
  return { draft, preview, contentKey, sealedBody }
}

/** Signs the preview at the roster's head, cut to fit one push, and wraps the content key for each device. */
export async function sealEvent(
  self: Self,
  roster: Roster,
  event: Outgoing,
): Promise<{ keys: Record<string, string>; preview: string; body: string }> {
  const withText = (text: string): object =>
    statementOf(self, roster, 'event', { ...event.preview, text }, event.draft.id)
  const room = limits.previewBytes - SIGNATURE_BYTES - utf8(JSON.stringify(withText(''))).length
  const [keys, preview] = await Promise.all([
    wrapKeyForEach(event.contentKey, devicesOf(roster)),
    sign(self.keys, withText(cut(event.preview.text, room)), limits.previewBytes / 2).then((signed) =>
      encrypt(event.contentKey, signed),
    ),
  ])
  return { keys, preview, body: event.sealedBody }
}

/** Throws `old_head` when the roster must catch up first, and `forged` unless a machine of the account sent it under this id. */
export async function unsealPreview(
  self: Self,
  roster: Roster,
  sealed: { id: string; key: string; preview: string },
): Promise<Incoming> {
  const contentKey = await unwrapKey(self.keys, sealed.key)
  const signed = await decrypt(contentKey, sealed.preview)
  const { sender, content } = await unsealStatement(roster, signed, {
    purpose: 'event',
    role: 'machine',
    event: sealed.id,
    content: Preview,
  })
  return { id: sealed.id, machine: sender, preview: content, contentKey }
}

/** A body that this version does not fully understand comes back as its JSON, to be shown raw and never allowed. */
export type UnsealedBody = { known: true; body: Body } | { known: false; raw: string }

/** Throws `forged` unless it is the body that the preview names. */
export async function unsealBody(
  event: Pick<Incoming, 'preview' | 'contentKey'>,
  sealed: string,
): Promise<UnsealedBody> {
  const bytes = await decrypt(event.contentKey, sealed)
  if ((await hashOf(bytes)) !== event.preview.body) throw new NodbellError('forged')
  const raw = fromUtf8(bytes).trimEnd()
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Body), raw)
  return parsed.success ? { known: true, body: parsed.output } : { known: false, raw }
}

/** The id by which the relay and the devices know a conversation. */
export async function threadOf(self: Self, conversation: string): Promise<string> {
  // The name is hashed first, because it may be longer than HKDF allows its label to be.
  return encode(await derive(decode(self.accountKey), `thread ${self.id} ${await hashOf(utf8(conversation))}`, 16))
}
