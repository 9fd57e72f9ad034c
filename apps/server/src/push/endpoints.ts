import { ECDH } from 'node:crypto'
import { NodbellError } from '#protocol'

/** Google's, Mozilla's, Apple's and Microsoft's. */
const PUSH_HOSTS = [
  /^(fcm\.googleapis|jmt\d+\.google)\.com$/,
  /^updates\.push\.services\.mozilla\.com$/,
  /^([a-z\d-]+\.)+push\.apple\.com$/,
  /^([a-z\d-]+\.)+notify\.windows\.com$/,
]

/** A member must not be able to make the relay call an address of its choosing. `further` holds origins. */
export function isPushService(url: URL, further: string[]): boolean {
  if (!/^https?:$/.test(url.protocol)) return false
  return further.includes(url.origin) || (url.protocol === 'https:' && PUSH_HOSTS.some((host) => host.test(url.host)))
}

/** Throws `bad_subscription`, or `push_host_refused` with the origin that the operator would have to add. */
export function parseEndpoint(endpoint: string, further: string[]): URL {
  const url = /^[!-~]+$/.test(endpoint) ? URL.parse(endpoint) : null
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new NodbellError('bad_subscription')
  if (!isPushService(url, further)) throw new NodbellError('push_host_refused', { detail: url.origin })
  return url
}

/** RFC 8291 wants an uncompressed point on P-256. */
export function checkPushKey(p256dh: string): void {
  try {
    if (ECDH.convertKey(p256dh, 'prime256v1', 'base64url', 'base64url', 'uncompressed') === p256dh) return
  } catch {
    // Not on the curve.
  }
  throw new NodbellError('bad_subscription')
}
