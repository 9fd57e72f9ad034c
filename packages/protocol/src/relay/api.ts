import * as v from 'valibot'
import { count, encoded, Head, Id, Line, PublicKey, type Role, Time, VERSION } from '../fields.ts'
import { limits } from '../limits.ts'
import { Entry } from '../roster/changes.ts'
import { box, Sealed, SealedCopy } from '../sealing/boxes.ts'
import { BatchItem, Delivery, Envelope, EventRecord, Preferences, SealedBody, StatusRecord } from './records.ts'

export const API_ROOT = `/api/v${VERSION}`

/** `input` is one object: its `id` goes into the path, and the rest is the JSON body. */
export interface Route<Input = never, Output = unknown> {
  method: 'GET' | 'PUT' | 'POST' | 'DELETE'
  path: string
  access: 'anyone' | 'member' | Role
  input: v.GenericSchema<Input, unknown>
  output: v.GenericSchema<unknown, Output>
}

type Shape<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>

function route<Access extends Route['access'], In extends v.ObjectEntries, Out extends v.ObjectEntries>(
  access: Access,
  method: Route['method'],
  path: string,
  input: In,
  output: Out,
): Route<Shape<In>, Shape<Out>> & { access: Access } {
  return { access, method, path, input: v.object(input), output: v.object(output) } as unknown as Route<
    Shape<In>,
    Shape<Out>
  > & { access: Access }
}

const short = (length: number): v.GenericSchema<string> => v.pipe(v.string(), v.maxLength(length))
const id = Id
/** A version or a tag. */
const word = v.pipe(short(32), v.regex(/^[\w.+-]*$/))
const proof = encoded(64, 2048)
const ids = (most: number): v.GenericSchema<string[]> => v.pipe(v.array(Id), v.maxLength(most))
/** Messages in order of arrival. The relay keeps returning them until a later poll lists them in `read`. */
const messages = v.array(v.object({ id, envelope: Envelope }))
const read = ids(limits.envelopesWaiting)
const index = count(limits.fileBytes / limits.filePieceBytes - 1)

/** Every route of the relay, below `API_ROOT`. The relay and both kinds of member are built from this one table. */
export const api = {
  /** `app` is the origin that the web app is meant to be opened at, where the relay knows one. */
  about: route('anyone', 'GET', '/about', {}, { version: Line, vapidKey: PublicKey, now: Time, app: v.optional(Line) }),

  /**
   * Spends an invite on a roster's first entry. An account that the relay has lost comes back the same way, with its
   * further `entries`. With `origin`, the invite is not spent if a sign-in at that address would be refused.
   */
  createAccount: route(
    'anyone',
    'POST',
    '/accounts',
    { invite: short(64), entry: Entry, entries: v.optional(v.array(Entry)), origin: v.optional(short(300)) },
    {},
  ),
  deleteAccount: route('device', 'DELETE', '/account', {}, {}),

  nonce: route('anyone', 'POST', '/nonces', {}, { nonce: short(200) }),
  /** `proof` is a signed sign-in statement. */
  signIn: route('anyone', 'POST', '/sessions', { proof }, { token: short(200) }),

  readRoster: route('member', 'POST', '/roster', { after: count() }, { head: Head, entries: v.array(Entry) }),
  /**
   * Appends roster entries. They are signed, so this needs no session. Entries that the relay already has are skipped.
   * `old_head` means that another entry was appended first.
   */
  appendRoster: route('anyone', 'POST', '/accounts/:id/entries', { id, entries: v.array(Entry) }, {}),
  /**
   * The relay's whole roster, for a member that it may not know. `proof` is as for `signIn`, and is checked against the
   * relay's entries and the caller's together. A removed member gets the roster up to its removal. Nothing is stored.
   */
  compareRosters: route(
    'anyone',
    'POST',
    '/roster/compare',
    { proof, entries: v.array(Entry) },
    { entries: v.array(Entry) },
  ),

  putOffer: route('anyone', 'PUT', '/mailboxes/:id', { id, offer: box(1024) }, {}),
  readOffer: route('device', 'GET', '/mailboxes/:id', { id }, { offer: box(1024) }),
  putWelcome: route('device', 'PUT', '/mailboxes/:id/welcome', { id, welcome: box(2048) }, {}),
  /** A long poll. With the welcome comes the whole roster of the account that posted it. */
  waitForWelcome: route(
    'anyone',
    'POST',
    '/mailboxes/:id/wait',
    { id },
    { welcome: v.optional(box(2048)), entries: v.optional(v.array(Entry)) },
  ),

  /** What the relay knows of each current member. `outdated` is a machine whose last call came from too old a client. */
  readMembers: route(
    'member',
    'GET',
    '/members',
    {},
    {
      members: v.array(
        v.object({
          id,
          addedAt: Time,
          seenAt: v.optional(Time),
          version: v.optional(short(32)),
          outdated: v.boolean(),
        }),
      ),
      /** When the relay was last restored from a backup, which may have lacked a removal. */
      restoredAt: v.optional(Time),
    },
  ),

  /**
   * Sends a link's pending items, which are applied in order and committed together. `results` has null for each
   * accepted item, and an error code for each other. The whole call fails unless `head` is the relay's roster head.
   */
  sendBatch: route(
    'machine',
    'POST',
    '/links/:id/batch',
    { id, head: Head, items: v.pipe(v.array(BatchItem), v.maxLength(limits.batchItems)) },
    { results: v.array(v.nullable(short(64))) },
  ),
  /**
   * A link's long poll, which also renews its lease. With `wait`, it returns when there is an instruction or an answer
   * whose `tag` is not in `seen`, when the relay's roster head is no longer at `seq`, or after `limits.pollMs`.
   */
  pollLink: route(
    'machine',
    'POST',
    '/links/:id/poll',
    {
      id,
      version: word,
      seq: count(),
      seen: v.pipe(v.array(word), v.maxLength(limits.waitingPerMachine)),
      read,
      wait: v.boolean(),
    },
    {
      head: Head,
      /** The link's events that are open. */
      open: v.array(Id),
      answers: v.array(v.object({ id, tag: short(32), answer: SealedCopy })),
      messages,
    },
  ),
  /** The link has ended, and goes offline at once. */
  closeLink: route('machine', 'DELETE', '/links/:id', { id }, {}),

  /** Leaves an instruction for the link with this id. `message` names it at the relay. Throws `link_offline`. */
  putInstruction: route(
    'device',
    'POST',
    '/links/:id/instructions',
    { id, machine: Id, message: Id, envelope: Envelope },
    {},
  ),
  /** A long poll for what links have reported to this device on the channel with this id. */
  readReports: route('device', 'POST', '/channels/:id/poll', { id, read }, { messages }),

  /** The relay keeps the file for as long as it keeps `event`, and otherwise for `limits.fileMs`. */
  putFilePiece: route(
    'member',
    'PUT',
    '/files/:id',
    { id, index, piece: box(limits.filePieceBytes), event: v.optional(Id) },
    {},
  ),
  readFilePiece: route('member', 'POST', '/files/:id', { id, index }, { piece: box(limits.filePieceBytes) }),
  /** Deletes a file that was received or cancelled. A file that belongs to an event is deleted only with that event. */
  deleteFile: route('member', 'DELETE', '/files/:id', { id }, {}),

  readDeliveries: route('machine', 'GET', '/events/:id/deliveries', { id }, { deliveries: v.array(Delivery) }),

  /**
   * The change feed. `known` holds the tag of each event that the app has in `open` or `newest`, or believes open.
   * With `wait`, the relay holds the call for up to `limits.pollMs` while it has nothing to tell.
   */
  readInbox: route(
    'device',
    'POST',
    '/inbox',
    {
      known: v.pipe(v.record(Id, short(32)), v.maxEntries(limits.openEvents + 2 * limits.pageEvents)),
      seq: count(),
      deletions: count(),
      /** The `statusCursor` and `linksTag` of the last response. */
      statusCursor: v.optional(Time),
      linksTag: v.optional(short(32)),
      wait: v.boolean(),
    },
    {
      head: Head,
      now: Time,
      open: v.array(Id),
      newest: v.array(Id),
      /** The events in `open`, `newest` and `known` whose tag differs from the one that the app sent. */
      changed: v.array(EventRecord),
      /** Known events that the relay does not have. */
      missing: v.array(Id),
      /** How many events the account's devices have deleted so far, and the ids of those beyond the count that was sent. */
      deletions: count(),
      deleted: v.array(Id),
      /** A page of the statuses that changed after the cursor that was sent, and the cursor that they bring the app to. */
      statuses: v.array(StatusRecord),
      statusCursor: Time,
      /** The account's links that are online, and a tag that changes when they do. */
      links: v.array(v.object({ id, machine: Id })),
      linksTag: short(32),
    },
  ),
  /** The page of events before this one, newest first. A page that is not full is the last. */
  readHistory: route(
    'device',
    'POST',
    '/history',
    { before: v.object({ createdAt: Time, id }) },
    { events: v.array(EventRecord) },
  ),
  readBody: route('device', 'GET', '/events/:id/body', { id }, { body: SealedBody }),
  /** The first answer wins. */
  putAnswer: route('device', 'PUT', '/events/:id/answer', { id, head: Head, answer: Sealed }, {}),
  /**
   * Marks an event as `noted`, and cancels its unsent pushes. It takes a notice, or a request that was handed back or
   * whose link is offline.
   */
  dismissEvent: route('device', 'POST', '/events/:id/dismiss', { id }, {}),
  deleteEvent: route('device', 'DELETE', '/events/:id', { id }, {}),
  deleteThread: route('device', 'DELETE', '/threads/:id', { id }, {}),

  subscribe: route(
    'device',
    'PUT',
    '/push/subscription',
    { endpoint: short(2048), p256dh: PublicKey, auth: encoded(16) },
    {},
  ),
  unsubscribe: route('device', 'DELETE', '/push/subscription', {}, {}),
  readPreferences: route('device', 'GET', '/push/preferences', {}, { preferences: Preferences }),
  putPreferences: route('device', 'PUT', '/push/preferences', { preferences: Preferences }, {}),
  /** Each device, with its last push that was sent or tried. `quiet` is true during its quiet hours or a snooze. */
  readPushStatus: route(
    'member',
    'GET',
    '/push/status',
    {},
    {
      devices: v.array(v.object({ id, subscribed: v.boolean(), quiet: v.boolean(), last: v.optional(Delivery) })),
    },
  ),
  /** What became of the pushes for this device's newest events, newest first. */
  readRings: route('device', 'GET', '/push/rings', {}, { deliveries: v.array(Delivery) }),
  /** Someone is using the app. The account's events do not ring for `holdMs`, but none is held past `limits.holdMs`. */
  reportUse: route('device', 'POST', '/push/hold', { holdMs: count(limits.typingMs) }, {}),
  /** Rings the device with this id, whatever its preferences say. */
  testPush: route('device', 'POST', '/devices/:id/test', { id }, { push: Id }),
  /** The service worker reports that it showed the push with this id. */
  reportShown: route('device', 'POST', '/pushes/:id/shown', { id }, {}),
}

export type InputOf<R> = R extends Route<infer Input, unknown> ? Input : never
export type OutputOf<R> = R extends { output: v.GenericSchema<unknown, infer Output> } ? Output : never

/** The body of every response that is not a success. */
export const Failure = v.object({
  error: v.object({ code: v.string(), message: v.string(), detail: v.optional(v.string()) }),
})
export type Failure = v.InferOutput<typeof Failure>
