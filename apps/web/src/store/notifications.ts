import { type ReadonlySignal, signal } from '@preact/signals'
import { api, pause } from '#protocol'
import type { Device } from '../device/device.ts'
import type { Choices } from './choices.ts'
import { subscribe } from './subscription.ts'
import { t } from './words.ts'

export type PushState = 'checking' | 'unsupported' | 'denied' | 'off' | 'on' | 'broken'

export interface Notifications {
  state: ReadonlySignal<PushState>
  /** Why it is `broken`. */
  failure: ReadonlySignal<unknown>
  /** Must be called straight from a tap. */
  turnOn(): Promise<void>
  turnOff(): Promise<void>
  /** Browsers drop subscriptions without a word, so this runs whenever the app is opened. */
  repair(): Promise<void>
}

/** With its push service out of reach, a browser waits for ever. */
const SUBSCRIBE_MS = 25_000

export function watchNotifications(device: Device, choices: Choices): Notifications {
  const isSupported = 'serviceWorker' in navigator && 'PushManager' in window && 'Notification' in window
  const state = signal<PushState>(isSupported ? 'checking' : 'unsupported')
  const failure = signal<unknown>()
  /** Fetched ahead, because iOS lets a page subscribe only just after a tap. */
  let vapidKey: string | undefined

  async function fetchKey(): Promise<string> {
    vapidKey = (await device.call(api.about, {})).vapidKey
    return vapidKey
  }

  async function connect(renew: boolean): Promise<void> {
    const subscribing = async (): Promise<void> => {
      const { pushManager } = await navigator.serviceWorker.ready
      await subscribe(device, pushManager, vapidKey ?? (await fetchKey()), renew)
      state.value = 'on'
    }
    const timeOut = pause(SUBSCRIBE_MS).then(() => Promise.reject(new Error(t.subscription.timedOut)))
    await Promise.race([subscribing(), timeOut]).catch((error) => {
      failure.value = error
      state.value = 'broken'
    })
  }

  /** A subscription that the push service has called gone may still look alive to the browser. */
  async function isDead(): Promise<boolean> {
    const own = (await device.call(api.readPushStatus, {})).devices.find(({ id }) => id === device.self.id)
    return own?.subscribed === false && own.last?.outcome === 'gone'
  }

  function isPermitted(): boolean {
    const { permission } = Notification
    if (permission !== 'granted') state.value = permission === 'denied' ? 'denied' : 'off'
    return permission === 'granted'
  }

  return {
    state,
    failure,
    async turnOn() {
      await Notification.requestPermission()
      if (!isPermitted()) return
      await Promise.all([connect(state.value === 'broken'), choices.changeSettings({ notifications: true })])
    },
    async turnOff() {
      await device.call(api.unsubscribe, {})
      await choices.changeSettings({ notifications: false })
      state.value = 'off'
      await (await (await navigator.serviceWorker.ready).pushManager.getSubscription())?.unsubscribe()
    },
    async repair() {
      if (!isSupported) return
      const isWanted = isPermitted() && choices.settings.value.notifications
      if (!isWanted && state.value !== 'denied') state.value = 'off'
      await fetchKey()
      if (isWanted) await navigator.locks.request('subscription', async () => connect(await isDead()))
    },
  }
}
