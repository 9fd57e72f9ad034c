import { type Database, erase } from '../device/database.ts'
import { announceAccount } from '../device/tabs.ts'
import { closeAll, setBadge } from './tray.ts'

/** Erases this device's keys and history, and returns to the first run. */
export async function startOver(database: Database): Promise<void> {
  await erase(database)
  localStorage.clear()
  sessionStorage.clear()
  announceAccount()
  setBadge(0)
  const registration = await navigator.serviceWorker?.getRegistration()
  if (registration?.getNotifications) await closeAll(registration)
  if (!location.hash.startsWith('#invite=')) history.replaceState(null, '', location.pathname)
  location.reload()
}
