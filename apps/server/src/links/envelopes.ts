// Sealed messages that the relay holds for a moment: instructions for a link, and reports for a device's channel.

import { and, eq, gt, lt, lte, min } from 'drizzle-orm'
import { type Envelope, limits, MiB, NodbellError, SECOND } from '#protocol'
import type { Services } from '../api/services.ts'
import type { Reader } from '../database/database.ts'
import { among, amongKeys, bytesBefore, insertAll, prepared, statement } from '../database/queries.ts'
import { envelopes } from '../database/schema.ts'
import type { Store, Write } from '../database/store.ts'
import { inBatches } from '../waiting/batches.ts'
import { createCounter } from '../waiting/counter.ts'
import type { Topic } from '../waiting/hints.ts'
import { ROW_BYTES } from './batch.ts'

type Row = typeof envelopes.$inferSelect

/** A queue of envelopes, and the hint topic that announces a new one in it. */
export type Address = Pick<Row, 'account' | 'address' | 'kind'> & { topic: Topic }

export function linkAddress(account: string, link: string): Address {
  return { account, address: link, kind: 'instruction', topic: `link ${account} ${link}` }
}

export function channelAddress(account: string, device: string, channel: string): Address {
  return { account, address: `${device} ${channel}`, kind: 'report', topic: `channel ${account} ${channel}` }
}

const LIFE_MS = { instruction: limits.ticketMs, report: limits.reportMs }
/** A response ends with the envelope that takes it past this. */
const RESPONSE_BYTES = 2 * MiB
/** Envelopes that expire within this time are deleted together. */
const SWEEP_MS = 2 * SECOND
/** Envelopes that are read within this time are deleted together. */
const GATHER_MS = 25

/** Adds envelopes in memory, and writes them together. */
export interface EnvelopeWriter {
  /** Ignores a duplicate. Throws `rate_limited` when too much is already waiting. */
  add(to: Address, id: string, envelope: Envelope): void
  save(): Promise<void>
}

/** The accounts must be locked, because that is what preserves the order of arrival. */
export async function loadEnvelopes(write: Write, accounts: string[], now: number): Promise<EnvelopeWriter> {
  const ids = new Set<string>()
  const [countAt, bytesOf] = [createCounter(), createCounter()]
  const lastSeq = new Map<string, number>()
  const added: Row[] = []

  function count({ account, address, id, kind, seq, bytes, expiresAt }: Omit<Row, 'key' | 'box'>): void {
    const place = `${account} ${address}`
    ids.add(`${place} ${id}`)
    lastSeq.set(place, Math.max(seq, lastSeq.get(place) ?? 0))
    if (expiresAt > now) countAt.add(place, 1)
    bytesOf.add(`${account} ${kind}`, bytes)
  }

  if (accounts.length > 0) {
    const { account, address, id, kind, seq, bytes, expiresAt } = envelopes
    const query = write.tx.select({ account, address, id, kind, seq, bytes, expiresAt }).from(envelopes)
    for (const row of await prepared(query.where(among(account, new Set(accounts))))) count(row)
  }

  return {
    add({ account, address, kind, topic }, id, { key, box }) {
      const place = `${account} ${address}`
      if (ids.has(`${place} ${id}`)) return
      // Each envelope counts as at least a minimum size, which bounds the number of rows that are read above.
      const bytes = Math.max(box.length + ROW_BYTES, limits.envelopesWaitingBytes / 4000)
      const isFull = bytesOf.of(`${account} ${kind}`) + bytes > limits.envelopesWaitingBytes
      if (isFull || countAt.of(place) >= limits.envelopesWaiting) {
        throw new NodbellError('rate_limited', { detail: 'messages that have not been read' })
      }
      const [seq, expiresAt] = [(lastSeq.get(place) ?? 0) + 1, now + LIFE_MS[kind]]
      const row = { account, address, id, kind, seq, expiresAt, bytes: Math.ceil(bytes), key, box }
      count(row)
      added.push(row)
      write.hint(topic)
      write.hint('envelopes', expiresAt)
    },
    save: () => insertAll(write.tx, envelopes, added),
  }
}

const selectWaiting = statement(['account', 'address', 'now'], (db, { account, address, now }) => {
  const { id, seq, key, box, bytes } = envelopes
  const waiting = db
    .select({ id, seq, key, box, before: bytesBefore(bytes, seq) })
    .from(envelopes)
    .where(and(eq(envelopes.account, account), eq(envelopes.address, address), gt(envelopes.expiresAt, now)))
    .as('waiting')
  return db.select().from(waiting).where(lt(waiting.before, RESPONSE_BYTES)).orderBy(waiting.seq)
})

/** In the order in which they came. */
export async function readEnvelopes(
  db: Reader,
  at: Address,
  now: number,
): Promise<{ id: string; envelope: Envelope }[]> {
  const rows = await selectWaiting(db, { ...at, now })
  return rows.map((row) => ({ id: row.id, envelope: { key: row.key, box: row.box } }))
}

/** Returns the function that deletes the envelopes that a recipient has read. Calls that overlap share one commit. */
export function createAcknowledge(store: Store): (at: Address, ids: string[]) => Promise<void> {
  const primaryKey = [envelopes.account, envelopes.address, envelopes.id]
  const deleteSoon = inBatches<string[][], void>(
    async (keys) => {
      await store.write(({ tx }) => prepared(tx.delete(envelopes).where(amongKeys(primaryKey, keys.flat()))))
      return []
    },
    { pauseMs: GATHER_MS },
  )
  return async ({ account, address }, ids) => {
    if (ids.length > 0) await deleteSoon(ids.map((id) => [account, address, id]))
  }
}

/** Deletes those whose time is up. Resolves to when that should be done again. */
export function expireEnvelopes({ store, clock }: Services): Promise<number | undefined> {
  return store.write(async ({ tx }) => {
    const now = clock.now()
    await tx.delete(envelopes).where(lte(envelopes.expiresAt, now))
    const [next] = await tx.select({ at: min(envelopes.expiresAt) }).from(envelopes)
    return next?.at ? Math.max(next.at, now + SWEEP_MS) : undefined
  })
}
