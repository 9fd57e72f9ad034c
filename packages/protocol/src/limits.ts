import { HOUR, KiB, MINUTE, MiB, SECOND } from './units.ts'

/** Every limit that a user can meet. The table in the docs is checked against this one. */
export const limits = {
  hookInputBytes: 16 * MiB,
  bodyBytes: MiB,
  /** A longer shell command is flagged as unreadable, and is not analysed. */
  commandCharacters: 64 * KiB,
  /** The most that Mozilla's service forwards to Android, which is the smallest of the push services' limits. */
  pushWireBytes: 2744,
  /** A signed preview of this size fills one push, once it is encrypted, encoded and wrapped. */
  previewBytes: 1280,
  answerBytes: 64 * KiB,
  /** The longest request that gets Allow on its notification: one line that the narrowest lock screen shows whole. */
  oneTapBytes: 40,
  nameCharacters: 64,
  /** For each device. Past this, the app unmutes the one that was muted longest ago. */
  mutedConversations: 500,

  eventBurst: 200,
  eventsPerSecond: 5,
  waitingPerMachine: 100,
  members: 200,
  devices: 10,
  /** Past this, a roster takes only removals. */
  rosterEntries: 5000,
  /**
   * The roster entries that one machine may sign besides its own removal, so that a stolen copy of its keys cannot fill
   * the roster.
   */
  entriesPerMachine: 20,
  historyMs: 30 * 24 * HOUR,
  accountBytes: 256 * MiB,
  /** The conversations whose status the relay keeps for an account. Past this, it forgets the one that changed longest ago. */
  conversations: 5000,
  /** One conversation's sealed status, as it travels. */
  statusBytes: 32 * KiB,
  linksPerMachine: 200,

  /** What a link sends in one call. */
  batchItems: 100,
  batchBytes: 1.5 * MiB,
  /** An instruction, a receipt for one, or a piece of feed. */
  envelopeBytes: 512 * KiB,
  /** The instructions or reports that may wait at the relay for one link or one channel. */
  envelopesWaiting: 200,
  /** What the relay holds for one account in each direction: instructions, and reports. */
  envelopesWaitingBytes: 32 * MiB,
  /** How long a link honours a ticket, and the relay keeps an instruction. */
  ticketMs: 2 * MINUTE,
  /** How long the relay keeps a receipt for an instruction, or a piece of feed. */
  reportMs: MINUTE,
  /** A watch ends this long after it was last renewed. */
  watchMs: MINUTE,
  watchersPerLink: 32,
  /**
   * The most that the feed shows of a prompt or a text, and the most that it shows of an entry that the user has
   * opened.
   */
  feedTextBytes: 16 * KiB,
  feedDetailBytes: 100 * KiB,
  /** The changed files that are listed, and one file's diff. */
  changedFiles: 2000,
  diffBytes: 256 * KiB,
  /** The lines of a larger file are neither counted nor compared. */
  comparedFileBytes: 8 * MiB,
  /** Conversations that devices start or resume through one link. */
  startsPerHour: 20,
  messageCharacters: 32_000,
  queuedMessages: 10,

  fileBytes: 25 * MiB,
  filePieceBytes: 512 * KiB,
  filesPerMessage: 10,
  /** How long the relay keeps a file that belongs to no event. */
  fileMs: 10 * MINUTE,
  /** Such files may take this much of an account's storage, so that they never push out all of its history. */
  looseFileBytes: 128 * MiB,

  /** What a machine keeps while its relay is down. */
  queuedEvents: 200,
  queueBytes: 16 * MiB,
  queuedFileBytes: 128 * MiB,

  requestMs: 24 * HOUR,
  holdMs: 2 * MINUTE,
  typingMs: 30 * SECOND,
  pollMs: 25 * SECOND,
  pairingMs: 10 * MINUTE,
  inviteMs: 24 * HOUR,

  pageEvents: 50,
  /** An inbox lists this many open events, the most urgent and newest first. */
  openEvents: 900,
  /** A sealed body up to this length travels with its event, which saves the app a round trip. */
  inlineBodyBytes: 12 * KiB,

  /** A link counts as offline this long after it last polled. */
  leaseMs: MINUTE,
  nonceMs: 5 * MINUTE,
  /** A further sign-in ends the member's oldest session. */
  sessionsPerMember: 50,
  /** Calls of every kind by one member. */
  callBurst: 2000,
  callsPerSecond: 200,
  /** Calls that need no session, from one address. */
  addressBurst: 1000,
  addressPerSecond: 20,
  /** Pairings started from one address, and those that a relay holds in all. */
  offerBurst: 250,
  offersPerMinute: 6,
  mailboxes: 10_000,
  testPushBurst: 20,
  testPushesPerMinute: 6,
  /**
   * The bytes of requests and responses in transit. It applies to each account, and to all callers without a session
   * together.
   */
  transitBytes: 16 * MiB,
  /** Long polls held at once. */
  pollsPerMachine: 200,
  pollsPerDevice: 32,
  pollsPerAddress: 100,
} as const
