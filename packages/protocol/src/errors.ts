/** Each coded error: its HTTP status, and a message that names the cause and the next step. */
export const errors = {
  bad_request: [400, 'The request is malformed. Update nodbell on both sides, and try again.'],
  not_found: [404, "Nothing is at this address. Check the relay's URL."],
  too_large: [413, 'This is larger than the relay accepts. Send less.'],
  rate_limited: [429, 'Too many requests in a short time. Wait a moment, and try again.'],
  client_too_old: [426, 'This copy of nodbell is too old for the relay. Update it.'],
  relay_too_old: [426, 'The relay is too old for this copy of nodbell. Update the relay.'],
  unavailable: [503, 'The relay cannot reach its database, or is restarting. Try again shortly.'],
  disk_full: [507, "The relay's disk is full, so nothing was stored. Free some space there."],
  internal: [500, 'The relay failed. Its log has the cause.'],
  unreachable: [502, 'The relay cannot be reached. Check the network, and that the relay runs at this address.'],
  not_a_relay: [502, "What answers at this address is not a nodbell relay. Check the relay's URL."],

  signed_out: [401, 'The session has ended. Sign in again.'],
  forbidden: [403, 'This member may not do that. Use a device of the account.'],
  bad_nonce: [400, 'The sign-in took too long, or was used before. Sign in again.'],
  wrong_origin: [
    421,
    `The relay's address has changed. On a machine, run "nodbell config set relay URL" with the new one.`,
  ],
  no_public_url: [
    421,
    'The relay has not been told its address, so it takes sign-ins only at localhost. Its operator must set NODBELL_PUBLIC_URL.',
  ],
  unknown_account: [
    410,
    'The relay does not know this account: its database was wiped, or the account was deleted. Open a new invite in the app, or pair again.',
  ],
  member_removed: [410, 'This member was removed from the account. Pair it again.'],

  bad_code: [400, 'A code has 20 letters and digits. Check it, and type it again.'],
  invite_unknown: [404, 'The relay does not know this invite. Check it, or run "nodbell-relay invite" for a new one.'],
  invite_used: [410, 'This invite was already used. Run "nodbell-relay invite" for a new one.'],
  invite_expired: [410, 'This invite has expired. Run "nodbell-relay invite" for a new one.'],
  code_unknown: [404, 'No pairing has this code. Check it, and that both sides use the same relay.'],
  code_used: [410, 'This code was already used. Start pairing again for a new one.'],
  code_expired: [410, 'This code has expired. Start pairing again for a new one.'],
  not_a_machine: [
    400,
    'This code belongs to a device, which could approve requests. If you meant that, use "Add a device".',
  ],
  not_a_device: [400, 'This code belongs to a machine. Use "Add a machine".'],
  wrong_account: [400, 'Another account answered this code, so someone else may have seen it. Start pairing again.'],

  forged: [
    400,
    'A message did not pass verification, and was ignored. If this repeats, check who can change the relay.',
  ],
  bad_entry: [
    400,
    'A change to the list of members breaks the rules, and was ignored. If this repeats, check who can change the relay.',
  ],
  already_member: [409, 'This member is already in the account. There is nothing to add.'],
  last_device: [409, 'The last device cannot be removed. Add another first, or delete the account.'],
  too_many_members: [409, 'The account has as many members as it can hold. Remove one first.'],
  too_many_devices: [409, 'The account has as many devices as it can hold. Remove one first.'],
  roster_full: [409, 'The list of members has had as many changes as it can hold. Start a new account.'],
  old_head: [409, 'The list of members has changed. Catch up, and try again.'],
  relay_behind: [
    409,
    "The relay's list of members lacks changes that this member has. Compare the two, and upload them.",
  ],
  roster_forked: [
    409,
    "The relay's list of members cannot be merged with this member's, most likely because a device that was removed has removed another member there. Open the app to put it right, or pair again.",
  ],

  unknown_event: [404, 'The relay does not have this event. It may have been deleted.'],
  event_deleted: [410, 'This event was deleted in the app. Answer in the terminal.'],
  too_many_waiting: [429, 'Too many requests wait on this machine. Answer some, or answer in the terminal.'],
  storage_full: [429, "The account's storage is taken up by open events. Answer or delete some."],
  already_answered: [409, 'Another answer came first. There is nothing left to do.'],
  request_closed: [409, 'This request has ended, so the answer was not sent. See its card for the reason.'],
  unfit_answer: [400, 'The answer does not fit the request. Update the app, and answer again.'],
  passkey_required: [403, 'The machine wants a passkey that it accepts for this answer. Answer again with one.'],

  link_offline: [
    409,
    'The machine is not connected, so nothing was sent. Check that it is on and can reach the relay.',
  ],
  file_too_large: [413, 'A file can be 25 MiB at most. Send a smaller one.'],
  unknown_file: [404, 'The relay no longer has this file. Ask for it again.'],

  bad_subscription: [400, "The browser's push subscription is malformed. Turn notifications off and on again."],
  push_host_refused: [
    400,
    "The relay does not know this browser's push service. Its operator can add it to NODBELL_PUSH_HOSTS.",
  ],
  not_subscribed: [409, 'This device has no push subscription. Turn on notifications in its app.'],
} as const satisfies Record<string, readonly [status: number, message: string]>

export type ErrorCode = keyof typeof errors

export interface ErrorFacts {
  /** A detail that the fixed message lacks, such as a field, a host or a system error. It is never a user's content. */
  detail?: string | undefined
  /** The relay chose the detail, so a machine must not pass it on to a terminal or a model. */
  isRelaysWord?: boolean
}

export class NodbellError extends Error {
  readonly code: ErrorCode
  readonly facts: ErrorFacts

  constructor(code: ErrorCode, facts: ErrorFacts = {}) {
    super(withDetail(errors[code][1], facts))
    this.code = code
    this.facts = facts
  }
}

/**
 * Makes the error for a code that came over the network. An unknown code is taken to mean that this client is too old.
 */
export function codedError(code: string, facts?: ErrorFacts): NodbellError {
  return Object.hasOwn(errors, code) ? new NodbellError(code as ErrorCode, facts) : new NodbellError('client_too_old')
}

export function withDetail(message: string, { detail }: ErrorFacts): string {
  return detail ? `${message} (${detail})` : message
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is NodbellError {
  return error instanceof NodbellError && codes.includes(error.code)
}

/** Whether retrying the same call unchanged may succeed. An error page from a proxy counts as an outage. */
export function isTransient(error: unknown): boolean {
  return hasCode(error, 'unreachable', 'not_a_relay', 'unavailable', 'rate_limited', 'disk_full', 'internal')
}
