// Handles machines whose client is 0.1.0, which has no link and does not speak this protocol.
import { and, eq, gt, isNull, ne, type SQL } from 'drizzle-orm'
import { DAY, NodbellError } from '#protocol'
import type { FormerRoutes } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import type { Caller } from '../auth/sessions.ts'
import { deliveries, events, isOpenEvent, links } from '../database/schema.ts'
import { closeEvents } from '../events/closing.ts'
import { queuePushes } from '../push/deliveries.ts'

const PUSH_MS = 7 * DAY

/** What such a client left open. No link waits on these events, so no answer can reach the machine. */
const leftOpenBy = ({ account, id }: Caller): SQL | undefined =>
  and(eq(events.account, account), eq(events.machine, id), isOpenEvent, isNull(events.link))

/** For a machine that has come online with a link. Its old hooks may have died without closing their events. */
export async function closeLeftOpen({ store, rosters }: Services, machine: Caller): Promise<void> {
  if ((await store.db.$count(events, leftOpenBy(machine))) === 0) return
  await rosters.changeAs(machine, (write) => closeEvents(write, machine.account, 'withdrawn', leftOpenBy(machine)))
}

export function formerMachineRoutes({ store, clock, rosters, activity }: Services): FormerRoutes {
  async function hasLink({ account, id }: Caller): Promise<boolean> {
    const isOnline = and(eq(links.account, account), eq(links.machine, id), gt(links.until, clock.now()))
    return (await store.db.$count(links, isOnline)) > 0
  }

  function report(caller: Caller): Promise<void> {
    activity.note(caller, { outdated: true })
    return rosters.changeAs(caller, async (write, { id: account, devices }) => {
      // The agent's own prompt can still be answered.
      const isAsking = and(eq(events.request, true), eq(events.urgency, 'high'), ne(events.state, 'handed_back'))
      await closeEvents(write, account, 'handed_back', and(leftOpenBy(caller), isAsking))
      // The devices get one push about this. They get another only after its record has been pruned.
      const isAboutIt = and(
        eq(deliveries.account, account),
        isNull(deliveries.event),
        eq(deliveries.machine, caller.id),
      )
      if ((await write.tx.$count(deliveries, isAboutIt)) > 0) return
      const now = clock.now()
      const push = { account, machine: caller.id, createdAt: now, dueAt: now, expiresAt: now + PUSH_MS }
      await queuePushes(
        write,
        devices.map((device) => ({ ...push, kind: 'outdated', device })),
      )
    })
  }

  return {
    routes: [
      { method: 'PUT', path: '/events/:id' },
      { method: 'POST', path: '/events/:id/wait' },
      { method: 'POST', path: '/events/:id/hold' },
      { method: 'POST', path: '/events/:id/keys' },
      { method: 'PUT', path: '/events/:id/receipt' },
    ],

    async refuse(caller) {
      // A hook that was already waiting goes on calling after its machine has been upgraded.
      if (!(await hasLink(caller))) await report(caller)
      // With this error code, the old client keeps its queue and prints the detail.
      throw new NodbellError('unavailable', {
        detail: 'the relay is running, but nodbell on this machine is too old for it: install the new version',
      })
    },
  }
}
