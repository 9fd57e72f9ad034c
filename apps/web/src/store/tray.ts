// What the system shows outside the app: its notifications and its badge.
import { SECOND } from '#protocol'
import { read } from '../device/database.ts'
import type { Device } from '../device/device.ts'
import { isSettled } from './stored-event.ts'

/** The title of a notification that gives nothing away. */
export const PLAIN_TITLE = 'nodbell'

/** The screen that a notification leads to. The worker sends the same to a page. */
export interface NotificationData {
  route?: string
}

/** A suspended page may hold the lock, so the work goes ahead without it after this long. A ring waits the least. */
const PATIENCE_MS = { show: SECOND, list: 2 * SECOND }

/**
 * Chromium forgets a notification that is being shown while any page or worker lists them, and a tap on it then leads
 * nowhere. So the two take turns.
 */
export async function inTray<T>(purpose: 'show' | 'list', work: () => Promise<T>): Promise<T> {
  const signal = AbortSignal.timeout(PATIENCE_MS[purpose])
  let working: Promise<T> | undefined
  const start = (): Promise<T> => (working ??= work())
  await navigator.locks
    .request('tray', { mode: purpose === 'show' ? 'shared' : 'exclusive', signal }, start)
    .catch(() => {})
  return start()
}

const listShown = (registration: ServiceWorkerRegistration): Promise<Notification[]> =>
  inTray('list', () => registration.getNotifications())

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
