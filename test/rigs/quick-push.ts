// Push into Chromium without the seconds that a real subscription takes. Pages get a subscription of
// push-service.ts, and what that decrypts is handed to the real service worker. The worker's own
// `pushManager` is not replaced: there, subscribing never finishes.
import type { PushRoute } from './chromium.ts'
import type { PushService, Subscription } from './push-service.ts'

export type QuickPush = PushRoute & {
  /** Every subscription that the browser has made, oldest first. */
  subscriptions: Subscription[]
  /** The browser loses its subscriptions without telling the app. Senders get 410. */
  forget(): void
}

const replacePushManager = `if (globalThis.PushManager) {
  const encode = (key) => typeof key === 'string' ? key
    : new Uint8Array(key.buffer ?? key, key.byteOffset, key.byteLength).toBase64({ alphabet: 'base64url', omitPadding: true })
  const decode = (text) => Uint8Array.fromBase64(text, { alphabet: 'base64url' }).buffer
  const revive = (held) => held && {
    endpoint: held.endpoint,
    expirationTime: null,
    options: { userVisibleOnly: true, applicationServerKey: decode(held.vapidKey) },
    getKey: (name) => decode(held.keys[name]),
    toJSON: () => ({ endpoint: held.endpoint, expirationTime: null, keys: held.keys }),
    unsubscribe: () => quickPushUnsubscribe(),
  }
  PushManager.prototype.getSubscription = async () => revive(await quickPushGet())
  PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
    if (Notification.permission !== 'granted') throw new DOMException('Permission denied', 'NotAllowedError')
    const vapidKey = encode(applicationServerKey)
    const held = await quickPushSubscribe(vapidKey)
    if (held.vapidKey !== vapidKey) throw new DOMException('Subscribed with another key', 'InvalidStateError')
    return revive(held)
  }
}`

/** For one browser. Several can share a service. */
export function quickPush(service: PushService): QuickPush {
  const subscriptions: Subscription[] = []
  const byOrigin = new Map<string, { subscription: Subscription; vapidKey: string }>()

  function held(origin: string): object | null {
    const entry = byOrigin.get(origin)
    return entry ? { ...entry.subscription.toJSON(), vapidKey: entry.vapidKey } : null
  }

  function unsubscribe(origin: string): boolean {
    byOrigin.get(origin)?.subscription.unsubscribe()
    return byOrigin.delete(origin)
  }

  return {
    args: [],
    subscriptions,
    forget: () => [...byOrigin.keys()].forEach(unsubscribe),
    async attach(context, workers) {
      const expose = (name: string, call: (origin: string, argument: string) => unknown): Promise<unknown> =>
        context.exposeBinding(name, ({ frame }, argument) => call(new URL(frame.url()).origin, argument))
      await expose('quickPushGet', held)
      await expose('quickPushUnsubscribe', unsubscribe)
      await expose('quickPushSubscribe', (origin, vapidKey) => {
        if (!byOrigin.has(origin)) {
          // A push for a browser that has been stopped is lost, as for a phone that is off.
          const subscription = service.subscribe(vapidKey, ({ text }) =>
            workers.deliverPush(origin, text).catch(() => {}),
          )
          subscriptions.push(subscription)
          byOrigin.set(origin, { subscription, vapidKey })
        }
        return held(origin)
      })
      await context.addInitScript(replacePushManager)
    },
  }
}
