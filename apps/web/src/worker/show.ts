import badge from '../../public/badge.png'
import icon from '../../public/icon-192.png'
import type { Settings } from '../device/database.ts'
import { PLAIN_TITLE, whileUnlisted } from '../store/tray.ts'
import type { Note } from './notification.ts'

export function show(
  { registration }: ServiceWorkerGlobalScope,
  { title, route, ...rest }: Note,
  isAgain = false,
): Promise<void> {
  const options = {
    ...rest,
    data: { route },
    // These are data URLs. Chromium shows nothing until it has the pictures, and the app's server may be out of reach.
    icon,
    badge,
    renotify: isAgain && !!rest.tag,
    // iOS may never fire notificationclick, and follows this instead.
    navigate: registration.scope + route,
  }
  return whileUnlisted(() => registration.showNotification(title, options))
}

/**
 * Says that an answer or a reply to the event did not get through. With Hide details on it takes the plain title, since
 * every notification with another is closed.
 */
export function showUnsent(
  worker: ServiceWorkerGlobalScope,
  settings: Settings,
  event: string,
  note: Note,
): Promise<void> {
  const plain = settings.hideDetails && { title: PLAIN_TITLE, body: `${note.title}\n${note.body}` }
  return show(worker, { ...note, ...plain, tag: `unsent ${event}` })
}
