import { api, decode, encode, hasCode } from '#protocol'
import type { Device } from '../device/device.ts'
import { explain } from '../language/language.ts'
import { t } from './words.ts'

/**
 * Makes sure that the browser has a subscription for this relay's key, and that the relay has it.
 * With `renew`, the present one is known to be dead and is replaced.
 */
export async function subscribe(
  device: Device,
  pushManager: PushManager,
  vapidKey: string,
  renew = false,
): Promise<void> {
  const present = await pushManager.getSubscription()
  const key = present?.options.applicationServerKey
  const isUsable = present && !renew && (!key || encode(key) === vapidKey)
  if (!isUsable) await present?.unsubscribe()
  const subscription = isUsable
    ? present
    : await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: decode(vapidKey) })
  const { endpoint = '', keys: { p256dh = '', auth = '' } = {} } = subscription.toJSON()
  // Edge on Android has no push service, and hands out an address under this name.
  const { hostname } = new URL(endpoint)
  if (hostname.endsWith('.invalid')) throw new Error(t.subscription.noService)
  // Some browsers pad these.
  await device
    .call(api.subscribe, { endpoint, p256dh: encode(decode(p256dh)), auth: encode(decode(auth)) })
    .catch((error) => {
      throw hasCode(error, 'push_host_refused') ? new Error(`${explain(error)} (${hostname})`) : error
    })
}
