import { and, eq } from 'drizzle-orm'
import { hasCode, limits } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import { checkHead, checkRecipients } from '../auth/heads.ts'
import { prepared } from '../database/queries.ts'
import { events, statuses } from '../database/schema.ts'
import { dropPushes, ofEvents, readDeliveries } from '../push/deliveries.ts'
import { closeEvents, deleteEvents } from './closing.ts'
import { addBytes, findEvent, growthOf, newRevision, onlineLinks, visibleTo } from './queries.ts'
import { canDismiss, takesAnswer } from './states.ts'
import { deleteStatuses } from './statuses.ts'

type Names = 'readDeliveries' | 'putAnswer' | 'dismissEvent' | 'deleteEvent' | 'deleteThread'

export function eventRoutes({ store, clock, rosters }: Services): Handlers<Names> {
  return {
    async readDeliveries({ id }, machine) {
      await findEvent(store.db, machine, id)
      return { deliveries: await readDeliveries(store.db, ofEvents([[machine.account, id]])) }
    },

    putAnswer: ({ id, head, answer }, device) =>
      rosters.changeAs(device, async ({ tx, hint }, { id: account, roster, devices }) => {
        const now = clock.now()
        const event = await findEvent(tx, device, id)
        if (!takesAnswer(event, answer, now)) return {}
        checkHead(roster, head)
        checkRecipients(answer.keys, [event.machine, ...devices])
        // A last-moment answer extends the expiry, so that the machine has time to fetch it and send a receipt.
        const expiresAt = Math.max(event.expiresAt, now + limits.leaseMs)
        const growth = growthOf(event, { answer })
        await prepared(
          tx
            .update(events)
            .set({ state: 'answered', answer, expiresAt, revision: newRevision(), bytes: event.bytes + growth })
            .where(and(eq(events.account, account), eq(events.id, id))),
        )
        await addBytes(tx, account, growth)
        await dropPushes(tx, ofEvents([[account, id]]))
        if (event.link) hint(`link ${account} ${event.link}`)
        hint(`inbox ${account}`)
        return {}
      }),

    dismissEvent: ({ id }, device) =>
      rosters.changeAs(device, async (write, { id: account }) => {
        const event = await findEvent(write.tx, device, id)
        const online = await onlineLinks(write.tx, { account, now: clock.now() })
        const isLinkOnline = online.some(({ id }) => id === event.link)
        if (canDismiss(event, isLinkOnline)) await closeEvents(write, account, 'noted', eq(events.id, id))
        // A notice that was never open may still have a push that is being held.
        else if (!event.request) await dropPushes(write.tx, ofEvents([[account, id]]))
        return {}
      }),

    deleteEvent: ({ id }, device) =>
      rosters.changeAs(device, async (write, account) => {
        await findEvent(write.tx, device, id).catch((error: unknown) => {
          if (!hasCode(error, 'event_deleted')) throw error
        })
        await deleteEvents(write, account, and(visibleTo(device), eq(events.id, id)), clock.now())
        return {}
      }),

    // Deletes the whole conversation, including events from before this device joined.
    deleteThread: ({ id }, device) =>
      rosters.changeAs(device, async (write, account) => {
        await deleteEvents(write, account, eq(events.thread, id), clock.now())
        await deleteStatuses(write, account, eq(statuses.conversation, id), clock.now())
        return {}
      }),
  }
}
