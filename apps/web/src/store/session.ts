import { effect, type ReadonlySignal, signal, untracked } from '@preact/signals'
import { createContext } from 'preact'
import { useContext } from 'preact/hooks'
import { SECOND } from '#protocol'
import type { Device } from '../device/device.ts'
import { go, type Route, watchRoute } from '../ui/routes.ts'
import { onChangeElsewhere } from './changes.ts'
import { type Choices, loadChoices } from './choices.ts'
import { mirrorOutside } from './mirror.ts'
import { type Notifications, watchNotifications } from './notifications.ts'
import { reportUse } from './presence.ts'
import { openStore, type Store } from './store.ts'
import { type Sync, startSync } from './sync.ts'
import type { NotificationData } from './tray.ts'
import { pruneHistory } from './upkeep.ts'

/** All that the screens of a paired device share. */
export interface Session {
  device: Device
  store: Store
  sync: Sync
  choices: Choices
  notifications: Notifications
  route: ReadonlySignal<Route>
  /** The time, to the half minute. */
  now: ReadonlySignal<number>
}

const TICK_MS = 30 * SECOND
/** Old history is erased once the first screen is long drawn. */
const PRUNE_AFTER_MS = 5 * SECOND

export const SessionContext = createContext<Session | undefined>(undefined)
export const useSession = (): Session => useContext(SessionContext) as Session

/** Resolves as soon as the stored state can be shown: it waits for no network. */
export async function startSession(device: Device): Promise<Session> {
  const route = watchRoute()
  const landing = route.value.screen === 'event' ? [route.value.id] : []
  const [store, choices] = await Promise.all([openStore(device, landing), loadChoices(device)])
  const sync = startSync(device, store)
  const notifications = watchNotifications(device, choices)
  const now = signal(Date.now())

  // Both fail only while the relay is out of reach, and run again whenever it or the app is back.
  const checkIn = (): void => void Promise.allSettled([notifications.repair(), choices.changePreferences()])
  effect(() => {
    if (sync.state.value === 'live') untracked(checkIn)
  })

  function wake(): void {
    now.value = Date.now()
    sync.wake()
  }
  addEventListener('online', wake)
  addEventListener('offline', wake)
  document.addEventListener('visibilitychange', () => {
    if (document.hidden) return
    now.value = Date.now()
    sync.resume()
  })
  navigator.serviceWorker?.addEventListener('message', async ({ data }: MessageEvent<NotificationData>) => {
    await store.refresh()
    if (data.route) go(data.route)
    wake()
  })
  onChangeElsewhere(store.refresh)
  setInterval(() => {
    now.value = Date.now()
    if (!document.hidden) notifications.check().catch(() => {})
  }, TICK_MS)
  setTimeout(() => pruneHistory(device.database).then(store.refresh), PRUNE_AFTER_MS)
  mirrorOutside(device, store, sync, choices)
  reportUse(device)

  return { device, store, sync, choices, notifications, route, now }
}
