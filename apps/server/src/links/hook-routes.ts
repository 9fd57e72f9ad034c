// The routes of a client whose hooks call the relay themselves. Its machine's id stands for its link.
import { and, eq, inArray, not } from 'drizzle-orm'
import { type BatchItem, copyFor, type ErrorCode, type Head, headOf, limits, NodbellError } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import type { Peer } from '../api/peer.ts'
import type { Services } from '../api/services.ts'
import type { Caller } from '../auth/sessions.ts'
import { deliveries, events, isOpenEvent } from '../database/schema.ts'
import { closeEvents } from '../events/closing.ts'
import { findEvent } from '../events/queries.ts'
import { dropPushes } from '../push/deliveries.ts'
import type { LinkRoutes } from './routes.ts'

type Names = 'putEvent' | 'waitForAnswer' | 'holdEvent' | 'shareEvent' | 'putReceipt'

export function hookRoutes({ store, rosters, polls }: Services, links: LinkRoutes): Handlers<Names> {
  async function send(machine: Caller, peer: Peer, items: BatchItem[], sealedAt?: Head): Promise<object> {
    const head = sealedAt ?? headOf((await rosters.readAs(machine)).roster)
    const [code] = (await links.sendBatch({ id: machine.id, head, items }, machine, peer)).results
    if (code) throw new NodbellError(code as ErrorCode)
    return {}
  }

  return {
    async putEvent({ head, supersedes, ...event }, machine, peer) {
      await send(machine, peer, [{ type: 'event', ...event }], head)
      if (!supersedes) return {}
      return rosters.changeAs(machine, async (write, { id: account }) => {
        const ofThread = and(
          eq(events.account, account),
          eq(events.thread, event.thread),
          eq(events.machine, machine.id),
        )
        const earlier = and(ofThread, not(events.request), not(eq(events.id, event.id)))
        await closeEvents(write, account, 'noted', and(earlier, isOpenEvent))
        const ids = write.tx.select({ id: events.id }).from(events).where(earlier)
        await dropPushes(write.tx, and(eq(deliveries.account, account), inArray(deliveries.event, ids)))
        return {}
      })
    },
    holdEvent: (hold, machine, peer) => send(machine, peer, [{ type: 'hold', ...hold }]),
    shareEvent: (keys, machine, peer) => send(machine, peer, [{ type: 'keys', ...keys }]),
    putReceipt: ({ head, ...receipt }, machine, peer) => send(machine, peer, [{ type: 'receipt', ...receipt }], head),
    async waitForAnswer({ id, seq }, machine, peer) {
      await send(machine, peer, []).catch(() => {})
      return polls.hold({
        owner: machine.id,
        most: limits.pollsPerMachine,
        topics: [`inbox ${machine.account}`, `roster ${machine.account}`],
        peer,
        async look() {
          await rosters.readAs(machine)
          const { state, answer } = await findEvent(store.db, machine, id)
          const head = headOf((await rosters.readAs(machine)).roster)
          const result = { state, head, answer: answer ? copyFor(machine.id, answer) : undefined }
          return { result, news: state !== 'waiting' || head.seq !== seq }
        },
      })
    },
  }
}
