import type { Note } from './notification.ts'

export function show(
  { registration }: ServiceWorkerGlobalScope,
  { title, route, ...rest }: Note,
  isAgain = false,
): Promise<void> {
  const options = {
    ...rest,
    data: { route },
    icon: 'icon-192.png',
    badge: 'badge.png',
    renotify: isAgain && !!rest.tag,
    // iOS may never fire notificationclick, and follows this instead.
    navigate: registration.scope + route,
  }
  return registration.showNotification(title, options)
}
