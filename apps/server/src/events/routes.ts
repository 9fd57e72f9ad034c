import { and, eq } from 'drizzle-orm'
import { hasCode, isOpen, limits, NodbellError } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import { rateLimit } from '../api/rates.ts'
import type { Services } from '../api/services.ts'
import { checkSealedFor } from '../auth/heads.ts'
import { deliveries, events } from '../database/schema.ts'
import { dropPushes, holdPushes, readDeliveries, revivePushes } from '../push/deliveries.ts'
import { closeEvents, deleteEvents } from './closing.ts'
import { createIntake } from './intake.ts'
import { findEvent, updateEvent, visibleTo } from './queries.ts'
import { reserve } from './quota.ts'
import { canDismiss, takesAnswer, takesReceipt } from './states.ts'

type MachineRoute = 'putEvent' | 'holdEvent' | 'shareEvent' | 'putReceipt' | 'readDeliveries'
type DeviceRoute = 'putAnswer' | 'dismissEvent' | 'deleteEvent' | 'deleteThread'

export function machineRoutes(services: Services): Handlers<MachineRoute> {
  const { store, clock, rosters } = services
  const spendEvent = rateLimit(clock, 'events from this machine', limits.eventBurst, limits.eventsPerSecond)
  const intake = createIntake(services)

  return {
    async putEvent(event, machine) {
      spendEvent(machine.id)
      await intake({ machine, event })
      return {}
    },

    holdEvent: ({ id, holdMs }, machine) =>
      rosters.changeAs(machine, async (write) => {
        const { account, createdAt } = await findEvent(write.tx, machine, id)
        await holdPushes(write, account, id, Math.min(clock.now() + holdMs, createdAt + limits.holdMs))
        return {}
      }),

    shareEvent: ({ id, keys }, machine) =>
      rosters.changeAs(machine, async (write, { devices }) => {
        const event = await findEvent(write.tx, machine, id)
        const added = Object.entries(keys).filter(([device]) => devices.includes(device) && !(device in event.keys))
        if (isOpen(event.state) && added.length > 0) {
          await updateEvent(write, event, { keys: { ...event.keys, ...Object.fromEntries(added) } })
        }
        return {}
      }),

    putReceipt: ({ id, head, state, receipt }, machine) =>
      rosters.changeAs(machine, async (write, account) => {
        const event = await findEvent(write.tx, machine, id)
        checkSealedFor(account.roster, head, receipt.keys, account.devices)
        if (!takesReceipt(event, state, receipt)) return {}
        const growth = await updateEvent(write, event, { state, receipt, ...(state === 'waiting' && { answer: null }) })
        if (!isOpen(state)) await dropPushes(write.tx, account.id, eq(deliveries.event, id))
        else if (event.state === 'answered') await revivePushes(write, account.id, id, clock.now())
        // A full account can always close an event, which is how it gets room again.
        if (!(await reserve(write, account, growth)) && isOpen(state)) throw new NodbellError('storage_full')
        return {}
      }),

    async readDeliveries({ id }, machine) {
      await findEvent(store.db, machine, id)
      return { deliveries: await readDeliveries(store.db, machine.account, id) }
    },
  }
}

export function deviceRoutes({ clock, rosters }: Services): Handlers<DeviceRoute> {
  return {
    putAnswer: ({ id, head, answer }, device) =>
      rosters.changeAs(device, async (write, { roster, devices }) => {
        const now = clock.now()
        const event = await findEvent(write.tx, device, id)
        if (!takesAnswer(event, answer, now)) return {}
        checkSealedFor(roster, head, answer.keys, [event.machine, ...devices])
        // An answer at the last moment leaves the machine time to fetch it and to say so.
        const expiresAt = Math.max(event.expiresAt, now + limits.leaseMs)
        await updateEvent(write, event, { state: 'answered', answer, expiresAt })
        await dropPushes(write.tx, event.account, eq(deliveries.event, id))
        return {}
      }),

    dismissEvent: ({ id }, device) =>
      rosters.changeAs(device, async (write) => {
        const event = await findEvent(write.tx, device, id)
        if (canDismiss(event)) await closeEvents(write, event.account, 'noted', eq(events.id, id))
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

    // All of the conversation goes, also what came before this device joined.
    deleteThread: ({ id }, device) =>
      rosters.changeAs(device, async (write, account) => {
        await deleteEvents(write, account, eq(events.thread, id), clock.now())
        return {}
      }),
  }
}
