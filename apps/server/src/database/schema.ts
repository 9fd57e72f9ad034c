import { type SQL, sql } from 'drizzle-orm'
import {
  bigint,
  boolean,
  foreignKey,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
} from 'drizzle-orm/pg-core'
import { type Delivery, type EventState, openStates, type Preferences, type Sealed, type Urgency } from '#protocol'

/** Times are milliseconds by the relay's clock, never the database's. */
const large = { mode: 'number' } as const
const cascade = { onDelete: 'cascade' } as const

/** Spelled out and not passed as parameters, so that a prepared statement can use the partial indexes. */
export const isOpenEvent: SQL = sql.raw(`state in (${openStates.map((state) => `'${state}'`).join(', ')})`)

export const secrets = pgTable('secrets', {
  name: text('name').primaryKey(),
  value: text('value').notNull(),
})

export const invites = pgTable('invites', {
  hash: text('hash').primaryKey(),
  expiresAt: bigint('expires_at', large).notNull(),
  usedBy: text('used_by'),
})

/** Every change to an account's roster or events holds the lock on its row. */
export const accounts = pgTable('accounts', {
  id: text('id').primaryKey(),
  createdAt: bigint('created_at', large).notNull(),
  /** The hash of the roster's last entry. */
  head: text('head').notNull(),
  /** The sum of the `bytes` of its events, statuses and file pieces. */
  bytes: bigint('bytes', large).notNull(),
  deletions: integer('deletions').notNull(),
  /** The highest `cursor` of its statuses. */
  statusCursor: bigint('status_cursor', large).notNull().default(0),
  /** When it last came from a backup, which may lack a later removal. */
  restoredAt: bigint('restored_at', large),
})

/** The column by which a row belongs to an account, and is deleted with it. */
const accountId = () =>
  text('account')
    .notNull()
    .references(() => accounts.id, cascade)

/**
 * This is separate from `accounts`, whose rows are rewritten with every event. It is text, because `jsonb` refuses some
 * valid JSON.
 */
export const rosters = pgTable('rosters', {
  account: text('account')
    .primaryKey()
    .references(() => accounts.id, cascade),
  json: text('json').notNull(),
})

export const entries = pgTable(
  'entries',
  {
    account: accountId(),
    seq: integer('seq').notNull(),
    entry: text('entry').notNull(),
    createdAt: bigint('created_at', large).notNull(),
  },
  (table) => [primaryKey({ columns: [table.account, table.seq] })],
)

export const sessions = pgTable(
  'sessions',
  {
    hash: text('hash').primaryKey(),
    account: accountId(),
    member: text('member').notNull(),
    role: text('role').$type<'machine' | 'device'>().notNull(),
    expiresAt: bigint('expires_at', large).notNull(),
  },
  (table) => [index('sessions_of_member').on(table.account, table.member)],
)

export const spentNonces = pgTable('spent_nonces', {
  nonce: text('nonce').primaryKey(),
  expiresAt: bigint('expires_at', large).notNull(),
})

export const mailboxes = pgTable('mailboxes', {
  id: text('id').primaryKey(),
  offer: text('offer').notNull(),
  expiresAt: bigint('expires_at', large).notNull(),
  welcome: text('welcome'),
  /** The account that posted the welcome. */
  account: text('account').references(() => accounts.id, cascade),
})

export interface Subscription {
  endpoint: string
  p256dh: string
  auth: string
  /** The origin of the endpoint. */
  service: string
  /** The origin that the device reached the relay at, for links when no setting names one. */
  origin: string
}

/** A device has a row once it has subscribed or saved preferences. */
export const devices = pgTable(
  'devices',
  {
    account: accountId(),
    id: text('id').notNull(),
    subscription: jsonb('subscription').$type<Subscription>(),
    preferences: jsonb('preferences').$type<Preferences>(),
    /** Until then someone is using its app, and the account's events do not ring. */
    inUseUntil: bigint('in_use_until', large),
  },
  (table) => [primaryKey({ columns: [table.account, table.id] })],
)

/** When each member was last seen, and with which version. Membership itself is decided only by the roster. */
export const activity = pgTable(
  'activity',
  {
    account: accountId(),
    member: text('member').notNull(),
    seenAt: bigint('seen_at', large).notNull(),
    version: text('version'),
    /** Whether a machine's last call came from too old a client. Null while that is not known. */
    outdated: boolean('outdated'),
  },
  (table) => [primaryKey({ columns: [table.account, table.member] })],
)

/** A link is online until its lease runs out. */
export const links = pgTable(
  'links',
  {
    account: accountId(),
    id: text('id').notNull(),
    machine: text('machine').notNull(),
    until: bigint('until', large).notNull(),
  },
  (table) => [primaryKey({ columns: [table.account, table.id] })],
)

/** The machine chooses the id, so it is unique only within an account. */
export const events = pgTable(
  'events',
  {
    account: accountId(),
    id: text('id').notNull(),
    machine: text('machine').notNull(),
    /** The link that waits on it. Null for one that was stored before there were links. */
    link: text('link'),
    thread: text('thread').notNull(),
    request: boolean('request').notNull(),
    urgency: text('urgency').$type<Urgency>().notNull(),
    state: text('state').$type<EventState>().notNull(),
    /** A random value that is replaced at every change, so that none repeats even after a backup is restored. */
    revision: text('revision').notNull(),
    createdAt: bigint('created_at', large).notNull(),
    expiresAt: bigint('expires_at', large).notNull(),
    bytes: integer('bytes').notNull(),
    keys: jsonb('keys').$type<Record<string, string>>().notNull(),
    preview: text('preview').notNull(),
    body: text('body').notNull(),
    answer: jsonb('answer').$type<Sealed>(),
    receipt: jsonb('receipt').$type<Sealed>(),
  },
  (table) => [
    primaryKey({ columns: [table.account, table.id] }),
    index('events_by_time').on(table.account, table.createdAt, table.id),
    index('events_of_thread').on(table.account, table.thread),
    index('events_open').on(table.account, table.machine, table.request).where(isOpenEvent),
    index('events_expiring').on(table.expiresAt).where(isOpenEvent),
  ],
)

/** The newest status of each conversation. A row without one tells the apps that the conversation was deleted. */
export const statuses = pgTable(
  'statuses',
  {
    account: accountId(),
    conversation: text('conversation').notNull(),
    machine: text('machine').notNull(),
    /** Rises with every change in the account. It is never less than the time, so that it also rises across a restore. */
    cursor: bigint('cursor', large).notNull(),
    bytes: integer('bytes').notNull(),
    status: jsonb('status').$type<Sealed>(),
  },
  (table) => [
    primaryKey({ columns: [table.account, table.conversation, table.machine] }),
    index('statuses_in_order').on(table.account, table.cursor),
  ],
)

export const filePieces = pgTable(
  'file_pieces',
  {
    account: accountId(),
    file: text('file').notNull(),
    index: integer('index').notNull(),
    sender: text('sender').notNull(),
    /** No foreign key, because a file is uploaded before its event. */
    event: text('event'),
    /** Null once its event has arrived. From then on it is kept as long as that is. */
    expiresAt: bigint('expires_at', large),
    bytes: integer('bytes').notNull(),
    piece: text('piece').notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.account, table.file, table.index] }),
    index('file_pieces_of_event').on(table.account, table.event),
    index('file_pieces_expiring').on(table.expiresAt).where(sql`expires_at is not null`),
  ],
)

/** Instructions on their way to a link, and reports on their way to a device. They are never in a backup. */
export const envelopes = pgTable(
  'envelopes',
  {
    account: accountId(),
    /** A link's id, or a device's id and one of its channels. */
    address: text('address').notNull(),
    id: text('id').notNull(),
    kind: text('kind').$type<'instruction' | 'report'>().notNull(),
    /** The order of arrival at one address. */
    seq: integer('seq').notNull(),
    expiresAt: bigint('expires_at', large).notNull(),
    bytes: integer('bytes').notNull(),
    key: text('key').notNull(),
    box: text('box').notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.account, table.address, table.id] }),
    index('envelopes_expiring').on(table.expiresAt),
  ],
)

/** The events that devices deleted, numbered within their account. */
export const deletions = pgTable(
  'deletions',
  {
    account: accountId(),
    event: text('event').notNull(),
    seq: integer('seq').notNull(),
    createdAt: bigint('created_at', large).notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.account, table.event] }),
    uniqueIndex('deletions_in_order').on(table.account, table.seq),
    index('deletions_by_time').on(table.createdAt),
  ],
)

/** The outbox, and afterwards the record of what became of each push. */
export const deliveries = pgTable(
  'deliveries',
  {
    id: text('id').primaryKey(),
    account: accountId(),
    device: text('device').notNull(),
    kind: text('kind').$type<'event' | 'reminder' | 'roster' | 'outdated' | 'test'>().notNull(),
    event: text('event'),
    /** The number of the roster entry that it tells of. */
    seq: integer('seq'),
    /** The machine that it calls outdated. */
    machine: text('machine'),
    outcome: text('outcome').$type<Delivery['outcome']>().notNull(),
    reason: text('reason'),
    cause: text('cause').$type<NonNullable<Delivery['cause']>>(),
    attempts: integer('attempts').notNull(),
    /** Quiet hours or a snooze put it off, so no reminder follows it. */
    deferred: boolean('deferred').notNull(),
    createdAt: bigint('created_at', large).notNull(),
    /**
     * When the outbox should next process it: the end of a hold, a claim, a backoff or quiet hours. Null once it has
     * its final outcome.
     */
    dueAt: bigint('due_at', large),
    expiresAt: bigint('expires_at', large).notNull(),
    triedAt: bigint('tried_at', large),
    acceptedAt: bigint('accepted_at', large),
    shownAt: bigint('shown_at', large),
  },
  (table) => [
    foreignKey({ columns: [table.account, table.event], foreignColumns: [events.account, events.id] }).onDelete(
      'cascade',
    ),
    index('deliveries_of_event').on(table.account, table.event),
    index('deliveries_due').on(table.dueAt).where(sql`due_at is not null`),
    index('deliveries_tried').on(table.account, table.device, table.triedAt).where(sql`tried_at is not null`),
    index('deliveries_without_event').on(table.createdAt).where(sql`event is null`),
  ],
)

/** Every table, each after those that it refers to. */
export const tables = [
  secrets,
  invites,
  accounts,
  rosters,
  entries,
  sessions,
  spentNonces,
  mailboxes,
  devices,
  activity,
  links,
  events,
  statuses,
  filePieces,
  envelopes,
  deletions,
  deliveries,
]
