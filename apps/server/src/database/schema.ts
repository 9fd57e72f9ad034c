import { type SQL, sql } from 'drizzle-orm'
import { bigint, boolean, index, integer, jsonb, pgTable, primaryKey, text, uniqueIndex } from 'drizzle-orm/pg-core'
import { type Delivery, type EventState, openStates, type Preferences, type Sealed, type Urgency } from '#protocol'

/** Times are milliseconds by the relay's clock, never the database's. */
const large = { mode: 'number' } as const
const cascade = { onDelete: 'cascade' } as const

/** Spelled out and not passed as parameters, so that a prepared statement can use the partial indexes. */
export const isOpenEvent: SQL = sql.raw(`state in (${openStates.map((state) => `'${state}'`).join(', ')})`)

/** The same events. The further term, which always holds, keeps queries about one account off the index that spans them all. */
export const isExpiring: SQL = sql`${isOpenEvent} and bytes > 0`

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
  /** The sum of its events' `bytes`. */
  bytes: bigint('bytes', large).notNull(),
  deletions: integer('deletions').notNull(),
})

/** Apart from `accounts`, whose rows are rewritten with every event. Text, because `jsonb` refuses some valid JSON. */
export const rosters = pgTable('rosters', {
  account: text('account')
    .primaryKey()
    .references(() => accounts.id, cascade),
  json: text('json').notNull(),
})

export const entries = pgTable(
  'entries',
  {
    account: text('account')
      .notNull()
      .references(() => accounts.id, cascade),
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
    account: text('account')
      .notNull()
      .references(() => accounts.id, cascade),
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
    account: text('account')
      .notNull()
      .references(() => accounts.id, cascade),
    id: text('id').notNull(),
    subscription: jsonb('subscription').$type<Subscription>(),
    preferences: jsonb('preferences').$type<Preferences>(),
  },
  (table) => [primaryKey({ columns: [table.account, table.id] })],
)

// Events and deliveries have no foreign keys, whose checks would run for every row of the busiest insert.
// The lock on the account does that work.

/** The id is a machine's word, so it names an event only within its account. */
export const events = pgTable(
  'events',
  {
    account: text('account').notNull(),
    id: text('id').notNull(),
    machine: text('machine').notNull(),
    thread: text('thread').notNull(),
    request: boolean('request').notNull(),
    urgency: text('urgency').$type<Urgency>().notNull(),
    state: text('state').$type<EventState>().notNull(),
    /** Random, and new with every change, so that not even a restored backup repeats one. */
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
    index('events_of_thread').on(table.account, table.thread, table.expiresAt),
    index('events_open').on(table.account, table.machine, table.request).where(isOpenEvent),
    index('events_expiring').on(table.expiresAt).where(isExpiring),
  ],
)

/** Apart from `events`, so that a renewal rewrites a few bytes and not a sealed request. */
export const leases = pgTable(
  'leases',
  {
    account: text('account').notNull(),
    event: text('event').notNull(),
    until: bigint('until', large).notNull(),
  },
  (table) => [primaryKey({ columns: [table.account, table.event] })],
)

/** The events that devices deleted, numbered within their account. */
export const deletions = pgTable(
  'deletions',
  {
    account: text('account')
      .notNull()
      .references(() => accounts.id, cascade),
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
    account: text('account').notNull(),
    device: text('device').notNull(),
    kind: text('kind').$type<'event' | 'reminder' | 'roster' | 'test'>().notNull(),
    event: text('event'),
    /** The number of the roster entry that it tells of. */
    seq: integer('seq'),
    outcome: text('outcome').$type<Delivery['outcome']>().notNull(),
    reason: text('reason'),
    attempts: integer('attempts').notNull(),
    /** Quiet hours or a snooze put it off, so no reminder follows it. */
    deferred: boolean('deferred').notNull(),
    createdAt: bigint('created_at', large).notNull(),
    /** When to look at it next: the end of a hold, of a claim, of a pause or of quiet. Null once it is settled. */
    dueAt: bigint('due_at', large),
    expiresAt: bigint('expires_at', large).notNull(),
    triedAt: bigint('tried_at', large),
    acceptedAt: bigint('accepted_at', large),
    shownAt: bigint('shown_at', large),
  },
  (table) => [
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
  events,
  leases,
  deletions,
  deliveries,
]
