import { and, eq } from 'drizzle-orm'
import { type BatchItem, hasCode, headOf, limits, NodbellError } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import { rateLimit } from '../api/rates.ts'
import type { Services } from '../api/services.ts'
import type { Caller } from '../auth/sessions.ts'
import type { Reader } from '../database/database.ts'
import { statement } from '../database/queries.ts'
import { links } from '../database/schema.ts'
import type { Link } from '../events/queries.ts'
import { WRITE_BEHIND_MS } from '../waiting/write-behind.ts'
import { channelAddress, createAcknowledge, linkAddress, loadEnvelopes, readEnvelopes } from './envelopes.ts'
import { createIntake, type ItemResult } from './intake.ts'
import { createRenewals } from './leases.ts'
import { closeLeftOpen } from './outdated.ts'
import { readProgress } from './progress.ts'

export type LinkRoutes = Handlers<'sendBatch' | 'pollLink' | 'closeLink' | 'putInstruction' | 'readReports'>

export function linkRoutes(services: Services): { handlers: LinkRoutes; stop(): Promise<void> } {
  const { store, clock, rosters, polls, activity } = services
  const { db } = store
  const spendEvent = rateLimit(clock, 'events from this machine', limits.eventBurst, limits.eventsPerSecond)
  const intake = createIntake(services)
  const acknowledge = createAcknowledge(store)
  const renewals = createRenewals(services)

  function isOverRate(machine: Caller, item: BatchItem): boolean {
    try {
      if (item.type === 'event') spendEvent(machine.id)
      return false
    } catch (error) {
      return hasCode(error, 'rate_limited')
    }
  }

  /**
   * If the link's lease has time left, it is renewed later in a batch. Otherwise the link is brought online before this
   * resolves.
   */
  async function renew(machine: Caller, id: string): Promise<void> {
    const [link, now] = [await findLink(db, machine.account, machine.id, id), clock.now()]
    if (link && link.until - now > 4 * WRITE_BEHIND_MS) {
      renewals.put(`${link.account} ${id}`, { ...link, until: now + limits.leaseMs })
    } else await intake({ machine, link: id, items: [] })
  }

  const handlers: LinkRoutes = {
    async sendBatch({ id, head, items }, machine) {
      activity.note(machine, { outdated: false })
      const allowed = items.filter((item) => !isOverRate(machine, item))
      const stored = await intake({ machine, link: id, head, items: allowed })
      const results = new Map(allowed.map((item, place) => [item, stored[place] ?? null]))
      // Later items about a refused event get the same error code, so that the link resends them together.
      const refused = new Map<string, ItemResult>()
      return {
        results: items.map((item) => {
          const result = results.has(item) ? (results.get(item) ?? null) : 'rate_limited'
          if (item.type === 'event') refused.set(item.id, result)
          return result === 'unknown_event' ? (refused.get(item.id) ?? result) : result
        }),
      }
    },

    async pollLink({ id, version, seq, seen, read, wait }, machine, peer) {
      const address = linkAddress(machine.account, id)
      activity.note(machine, { version, outdated: false })
      await renew(machine, id)
      if (!wait) await closeLeftOpen(services, machine)
      await acknowledge(address, read)
      let looks = 0
      return polls.hold({
        owner: machine.id,
        most: limits.pollsPerMachine,
        key: wait ? address.topic : undefined,
        topics: [address.topic, `roster ${machine.account}`],
        peer,
        async look() {
          const [{ open, answers }, messages] = await Promise.all([
            readProgress(db, machine, id, seen),
            readEnvelopes(db, address, clock.now()),
          ])
          // Read last, so that it is never older than the head that an answer or an instruction was sealed at.
          const head = headOf((await rosters.readAs(machine)).roster)
          // Any check after the first was caused by a hint, which may be about a request that was opened and closed
          // during this poll.
          const wasWoken = ++looks > 1
          const news = !wait || wasWoken || answers.length > 0 || messages.length > 0 || head.seq !== seq
          return { result: { head, open, answers, messages }, news }
        },
      })
    },

    closeLink: ({ id }, machine) =>
      rosters.changeAs(machine, async ({ tx, hint }, { id: account }) => {
        await tx.delete(links).where(and(eq(links.account, account), eq(links.id, id), eq(links.machine, machine.id)))
        hint(`inbox ${account}`)
        return {}
      }),

    putInstruction: ({ id, machine, message, envelope }, device) =>
      rosters.changeAs(device, async (write, { id: account }) => {
        const [link, now] = [await findLink(write.tx, account, machine, id), clock.now()]
        if (!link || link.until <= now) throw new NodbellError('link_offline')
        const envelopes = await loadEnvelopes(write, [account], now)
        envelopes.add(linkAddress(account, id), message, envelope)
        await envelopes.save()
        return {}
      }),

    async readReports({ id, read }, device, peer) {
      const address = channelAddress(device.account, device.id, id)
      await acknowledge(address, read)
      return polls.hold({
        owner: device.id,
        most: limits.pollsPerDevice,
        topics: [address.topic],
        peer,
        async look() {
          const messages = await readEnvelopes(db, address, clock.now())
          return { result: { messages }, news: messages.length > 0 }
        },
      })
    },
  }
  return { handlers, stop: renewals.stop }
}

const selectLink = statement(['account', 'machine', 'id'], (db, { account, machine, id }) =>
  db
    .select()
    .from(links)
    .where(and(eq(links.account, account), eq(links.id, id), eq(links.machine, machine))),
)

async function findLink(db: Reader, account: string, machine: string, id: string): Promise<Link | undefined> {
  return (await selectLink(db, { account, machine, id }))[0]
}
