import { type ReadonlySignal, signal } from '@preact/signals'
import { api, type Delivery, pause } from '#protocol'
import type { Device } from '../device/device.ts'
import { protectStorage } from '../device/storage.ts'
import type { Choices } from './choices.ts'
import { subscribe } from './subscription.ts'
import { t } from './words.ts'

export type PushState = 'checking' | 'unsupported' | 'denied' | 'off' | 'on' | 'broken'

export interface Notifications {
  state: ReadonlySignal<PushState>
  /** Why it is `broken`. */
  failure: ReadonlySignal<unknown>
  /** This device's last push, if the push service refused it. */
  refusal: ReadonlySignal<Delivery | undefined>
  /** Must be called straight from a tap. */
  turnOn(): Promise<void>
  turnOff(): Promise<void>
  /** Browsers drop subscriptions without a word, so this runs whenever the app is opened. */
  repair(): Promise<void>
  /** Replaces the subscription, and sends a test to the new one. */
  renew(): Promise<void>
  /** Asks the relay how the last push went, and replaces a subscription that has ended. */
  check(): Promise<void>
}

/** With its push service out of reach, a browser waits for ever. */
const SUBSCRIBE_MS = 25_000

export function watchNotifications(device: Device, choices: Choices): Notifications {
  const isSupported = 'serviceWorker' in navigator && 'PushManager' in window && 'Notification' in window
  const state = signal<PushState>(isSupported ? 'checking' : 'unsupported')
  const failure = signal<unknown>()
  const refusal = signal<Delivery>()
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
    refusal.value = own?.last?.outcome === 'refused' ? own.last : undefined
    return own?.subscribed === false && own.last?.outcome === 'gone'
  }

  /** Opened from a notification, iOS 16 and 17 may say `default`. A subscription proves that permission was given. */
  async function isPermitted(): Promise<boolean> {
    const { permission } = Notification
    const isGranted =
      permission === 'granted' ||
      (permission === 'default' && !!(await (await navigator.serviceWorker.ready).pushManager.getSubscription()))
    if (!isGranted) state.value = permission === 'denied' ? 'denied' : 'off'
    return isGranted
  }

  return {
    state,
    failure,
    refusal,
    async turnOn() {
      const permission = await Notification.requestPermission()
      if (permission !== 'granted' && !(await isPermitted())) return
      void protectStorage()
      await Promise.all([connect(state.value === 'broken'), choices.changeSettings({ notifications: true })])
    },
    async turnOff() {
      await device.call(api.unsubscribe, {})
      await choices.changeSettings({ notifications: false })
      state.value = 'off'
      await (await (await navigator.serviceWorker.ready).pushManager.getSubscription())?.unsubscribe()
    },
    async renew() {
      await connect(true)
      if (state.value === 'on') await device.call(api.testPush, { id: device.self.id })
      refusal.value = undefined
    },
    async repair() {
      if (!isSupported) return
      const isWanted = choices.settings.value.notifications && (await isPermitted())
      if (!isWanted) state.value = Notification.permission === 'denied' ? 'denied' : 'off'
      await fetchKey()
      if (isWanted) await navigator.locks.request('subscription', async () => connect(await isDead()))
    },
    async check() {
      if (state.value === 'on')
        await navigator.locks.request('subscription', async () => (await isDead()) && connect(true))
    },
  }
}
