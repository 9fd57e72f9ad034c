// What the system shows outside the app: its notifications and its badge.
import { pause, SECOND } from '#protocol'
import { read } from '../device/database.ts'
import type { Device } from '../device/device.ts'
import { isSettled } from './stored-event.ts'

/** The title of a notification that gives nothing away. */
export const PLAIN_TITLE = 'nodbell'

/** The screen that a notification leads to. The worker sends the same to a page. */
export interface NotificationData {
  route?: string
}

// Chromium forgets a notification that is being shown while any page or worker lists them, and a tap on it then leads
// nowhere. So the two take turns under a lock. A suspended page may hold that, so a ring goes ahead without it in the end.
const LOCK = 'tray'
const SHOW_WAIT_MS = SECOND
const LIST_WAIT_MS = 2 * SECOND
const LIST_AGAIN_MS = 50

export async function whileUnlisted(show: () => Promise<void>): Promise<void> {
  let showing: Promise<void> | undefined
  const start = (): Promise<void> => (showing ??= show())
  await navigator.locks
    .request(LOCK, { mode: 'shared', signal: AbortSignal.timeout(SHOW_WAIT_MS) }, start)
    .catch(() => {})
  return start()
}

/** It never queues for the lock, so that a ring waits for one listing at most. It finds none if its turn never comes. */
async function listShown(registration: ServiceWorkerRegistration): Promise<Notification[]> {
  for (let waited = 0; waited < LIST_WAIT_MS; waited += LIST_AGAIN_MS) {
    const shown = await navigator.locks.request(
      LOCK,
      { ifAvailable: true },
      (lock) => lock && registration.getNotifications(),
    )
    if (shown) return shown
    await pause(LIST_AGAIN_MS)
  }
  return []
}

export async function closeAll(registration: ServiceWorkerRegistration): Promise<void> {
  for (const notification of await listShown(registration)) notification.close()
}

/**
 * Closes the notifications of events that have ended, and with Hide details on, all that show any. They are found by
 * their tag, which is the event's id, since WebKit drops `data`. Resolves to whether it asked to close one.
 */
export async function closeStale(
  registration: ServiceWorkerRegistration,
  { database, roster }: Device,
  except?: string,
): Promise<boolean> {
  const shown = (await listShown(registration)).filter(({ tag }) => tag !== except)
  if (shown.length === 0) return false
  const [members, settings] = await Promise.all([roster(), read(database, 'settings')])
  const closing = shown.map(async (notification) => {
    const { tag, title } = notification
    const [event, isDeleted] = await Promise.all([database.get('events', tag), database.count('deleted', tag)])
    const isStale =
      !!isDeleted || (!!event && isSettled(event, members)) || (!!settings?.hideDetails && title !== PLAIN_TITLE)
    if (isStale) notification.close()
    return isStale
  })
  return (await Promise.all(closing)).includes(true)
}

/** Never awaited: during a declarative push, WebKit does not settle this promise. */
export function setBadge(count: number): void {
  navigator.setAppBadge?.(count).catch(() => {})
}
