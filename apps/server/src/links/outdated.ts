// What becomes of a machine whose client is from before there were links.
import { and, eq, isNull } from 'drizzle-orm'
import { DAY, NodbellError } from '#protocol'
import type { FormerRoutes } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import { deliveries } from '../database/schema.ts'
import { queuePushes } from '../push/deliveries.ts'

const PUSH_MS = 7 * DAY

export function formerMachineRoutes({ clock, rosters, activity }: Services): FormerRoutes {
  return {
    routes: [
      { method: 'PUT', path: '/events/:id' },
      { method: 'POST', path: '/events/:id/wait' },
      { method: 'POST', path: '/events/:id/hold' },
      { method: 'POST', path: '/events/:id/keys' },
      { method: 'PUT', path: '/events/:id/receipt' },
    ],

    async refuse(caller) {
      activity.note(caller, { outdated: true })
      // The devices are told once, and again only when that push has left their history.
      await rosters.changeAs(caller, async (write, { id: account, devices }) => {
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
      // This is a code on which that client keeps its queue, and it prints the detail.
      throw new NodbellError('unavailable', {
        detail: 'the relay is running, but nodbell on this machine is too old for it: install the new version',
      })
    },
  }
}
