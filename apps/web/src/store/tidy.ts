import type { Roster } from '#protocol'
import { isSettled, type StoredEvent } from './stored-event.ts'

/** What a notification of an event carries, for when it is pressed. */
export interface NotificationData {
  id?: string | undefined
  route?: string
}

/** Takes away the notifications of events that have ended, where the platform allows it. */
export async function closeSettled(
  registration: ServiceWorkerRegistration,
  roster: Roster,
  find: (id: string) => Promise<StoredEvent | undefined> | StoredEvent | undefined,
  { deleted = [], except }: { deleted?: string[] | undefined; except?: string | undefined } = {},
): Promise<void> {
  for (const notification of await registration.getNotifications()) {
    const id = (notification.data as NotificationData | null)?.id
    if (!id || id === except) continue
    const event = await find(id)
    if (event ? isSettled(event, roster) : deleted.includes(id)) notification.close()
  }
}

/** Never awaited: during a declarative push, WebKit does not settle this promise. */
export function setBadge(count: number): void {
  navigator.setAppBadge?.(count).catch(() => {})
}
