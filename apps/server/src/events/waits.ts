// A machine's long poll for its answer. Between changes, a turn is served from memory, and all leases are renewed together.

import { and, eq, sql } from 'drizzle-orm'
import { type api, copyFor, headOf, limits, type OutputOf } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import type { Caller } from '../auth/sessions.ts'
import { given, prepared } from '../database/queries.ts'
import { accounts, events, leases } from '../database/schema.ts'
import type { Topic } from '../waiting/hints.ts'
import { createJob } from '../waiting/jobs.ts'
import { type Found, findEvent } from './queries.ts'

type Progress = OutputOf<typeof api.waitForAnswer>

/** A request that a machine waits on at this replica. */
interface Watch {
  account: string
  event: string
  topics: Topic[]
  polls: number
  /** The last reading, for as long as no hint has put it in doubt. */
  known: Promise<Progress> | undefined
  /** The hash of the roster's head, if the last reading found the request waiting. */
  waitingAt: string | undefined
  forget(): void
}

const RENEW_MS = limits.leaseMs / 3
/** Few enough that an answer which arrives meanwhile is not kept waiting. */
const RENEWED_AT_ONCE = 1000

export function createWaits(services: Services): Handlers<'waitForAnswer'> & { stop(): Promise<void> } {
  const { store, clock, polls, rosters } = services
  const { db, hints } = store
  const watches = new Map<string, Watch>()
  const renewal = createJob('lease renewal', services, renewAll)

  function startWatch(key: string, account: string, event: string): Watch {
    const topics: Topic[] = [`event ${account} ${event}`, `roster ${account}`]
    const forget = (): void => {
      watch.known = undefined
    }
    const watch: Watch = { account, event, topics, polls: 0, known: undefined, waitingAt: undefined, forget }
    for (const topic of topics) hints.on(topic, forget)
    watches.set(key, watch)
    renewal.set(clock.now() + RENEW_MS)
    return watch
  }

  function endWatch(key: string, watch: Watch): void {
    for (const topic of watch.topics) hints.off(topic, watch.forget)
    watches.delete(key)
  }

  async function read(machine: Caller, watch: Watch): Promise<Progress> {
    try {
      // In this order, so that the head is never older than the one that the answer was sealed at.
      const event = await findEvent(db, machine, watch.event).catch(async (error: unknown) => {
        await rosters.readAs(machine)
        throw error
      })
      const head = headOf((await rosters.readAs(machine)).roster)
      const waiting = event.state === 'waiting'
      if (waiting && !watch.waitingAt) await takeLease(event)
      watch.waitingAt = waiting ? head.hash : undefined
      return { state: event.state, head, answer: event.answer ? copyFor(machine.id, event.answer) : undefined }
    } catch (error) {
      watch.waitingAt = undefined
      throw error
    }
  }

  async function takeLease({ account, id, createdAt }: Found): Promise<void> {
    const now = clock.now()
    const until = now + limits.leaseMs
    await prepared(
      db
        .insert(leases)
        .values({ account, event: id, until })
        .onConflictDoUpdate({ target: [leases.account, leases.event], set: { until } }),
    )
    // Past its first lease, the request may have been shown as unreachable.
    if (createdAt + limits.leaseMs <= now) await store.write(async ({ hint }) => hint(`inbox ${account}`))
  }

  async function renewAll(): Promise<number | undefined> {
    for (const [key, watch] of watches) if (watch.polls === 0) endWatch(key, watch)
    if (watches.size === 0) return undefined
    const now = clock.now()
    for (const rest = [...watches.values()]; rest.length > 0; ) {
      await renew(
        rest.splice(0, RENEWED_AT_ONCE).filter(({ waitingAt }) => waitingAt),
        now,
      )
    }
    return now + RENEW_MS
  }

  /** The same statement finds the requests that changed although no hint came. */
  async function renew(live: Watch[], now: number): Promise<void> {
    const rows = live.map(({ account, event, waitingAt }, place) => ({ account, event, head: waitingAt, place }))
    const unchanged = sql<boolean>`coalesce(
      (select state = 'waiting' from ${events} where account = given.account and id = given.event)
      and (select head = given.head from ${accounts} where id = given.account), false)`
    const renewed = await prepared(
      db
        .update(leases)
        .set({ until: now + limits.leaseMs })
        .from(given(rows, 'account text, event text, head text, place int'))
        .where(and(eq(leases.account, sql`given.account`), eq(leases.event, sql`given.event`)))
        .returning({ place: sql<number>`given.place`, unchanged }),
    )
    const confirmed = new Set(renewed.filter((row) => row.unchanged).map(({ place }) => place))
    for (const [place, watch] of live.entries()) {
      if (confirmed.has(place)) continue
      watch.waitingAt = undefined
      hints.tell(`event ${watch.account} ${watch.event}`, 0)
    }
  }

  return {
    async waitForAnswer({ id, seq }, machine, peer) {
      const key = `${machine.id} ${id}`
      const watch = watches.get(key) ?? startWatch(key, machine.account, id)
      watch.polls++
      try {
        return await polls.hold({
          owner: machine.id,
          most: limits.pollsPerMachine,
          topics: watch.topics,
          peer,
          async look() {
            // Memory serves only for "nothing new". Another replica may know better before its hint arrives.
            const isNews = ({ state, head }: Progress): boolean => state !== 'waiting' || head.seq !== seq
            const known = await watch.known?.catch(() => undefined)
            if (known && !isNews(known)) return { result: known, news: false }
            watch.known = read(machine, watch)
            const result = await watch.known
            return { result, news: isNews(result) }
          },
        })
      } finally {
        if (--watch.polls === 0 && !watch.waitingAt) endWatch(key, watch)
      }
    },
    stop: renewal.stop,
  }
}
