import { anyMember, api, type Delivery, devicesOf, nameOf } from '#protocol'
import type { Machine } from '../../machine/machine.ts'
import { words } from './words.ts'

export interface DeviceHealth {
  name: string
  /** False when no push can reach it, or its last one failed for good. */
  ok: boolean
  text: string
}

/**
 * Lists every device whose answers this machine would accept. It goes by the machine's own roster, and not by the
 * relay's list.
 */
export async function deviceHealth(machine: Machine, signal: AbortSignal): Promise<DeviceHealth[]> {
  const roster = await machine.sync(undefined, signal)
  const { devices } = await machine.call(api.readPushStatus, {}, signal)
  return Promise.all(
    devicesOf(roster).map(async (device) => {
      const name = await nameOf(machine.self, device)
      const { subscribed, quiet, last } = devices.find(({ id }) => id === device.id) ?? {}
      if (!subscribed) return { name, ok: false, text: words.outcome.unsubscribed }
      // A push that found no subscription says nothing about the one that is there now.
      const latest = last && !['gone', 'unsubscribed'].includes(last.outcome) ? last : undefined
      const text = latest ? words.lastPush(describeDelivery(latest)) : words.noPushYet
      return { name, ok: latest?.outcome !== 'refused', text: quiet ? `${text} ${words.quiet}` : text }
    }),
  )
}

export async function memberName(machine: Machine, id: string): Promise<string> {
  const member = anyMember(await machine.roster(), id)
  return member ? nameOf(machine.self, member) : id
}

export function describeDelivery({ outcome, reason, createdAt, acceptedAt, shownAt }: Delivery): string {
  if (shownAt !== undefined) return words.shown(Math.max(0, shownAt - (acceptedAt ?? createdAt)) / 1000)
  return reason && outcome !== 'accepted' ? `${words.outcome[outcome]} (${reason})` : words.outcome[outcome]
}
