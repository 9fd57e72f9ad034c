import { type Database, erase } from '../device/database.ts'
import { announceAccount } from '../device/tabs.ts'
import { setBadge } from './tray.ts'

/** Erases this device's keys and history, and returns to the first run. */
export async function startOver(database: Database): Promise<void> {
  await erase(database)
  localStorage.clear()
  sessionStorage.clear()
  announceAccount()
  setBadge(0)
  const registration = await navigator.serviceWorker?.getRegistration()
  for (const notification of (await registration?.getNotifications?.()) ?? []) notification.close()
  if (!location.hash.startsWith('#invite=')) history.replaceState(null, '', location.pathname)
  location.reload()
}
