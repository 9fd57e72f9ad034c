import { isIP } from 'node:net'
import { LRUCache } from 'lru-cache'
import { getVapidHeaders, type VapidKeys } from 'web-push'
import { HOUR, SECOND } from '#protocol'
import type { Clock } from '../system/clock.ts'

const LIFE_MS = 12 * HOUR
/** Apple wants a token kept for an hour at least, and signing one costs more than encrypting a push. */
const RENEW_MS = 6 * HOUR

/** The VAPID subject is the relay's own address, if that could be a public name. Apple refuses any other. */
export function vapidSubject(publicUrl: string | undefined): string {
  const { protocol = '', hostname = '' } = URL.parse(publicUrl ?? '') ?? {}
  const isPrivate =
    !hostname.includes('.') ||
    /\.(localhost|local|localdomain|internal|lan|home|corp|test|invalid|example|arpa)\.?$/.test(hostname)
  return protocol === 'https:' && !isPrivate && !isIP(hostname) ? `https://${hostname}` : 'mailto:nodbell@example.com'
}

/** The function that gives the Authorization header of RFC 8292 for a push service's origin. */
export function vapidTokens(clock: Clock): (keys: VapidKeys, service: string, subject: string) => string {
  const tokens = new LRUCache<string, { header: string; madeAt: number }>({ max: 1000 })
  return ({ publicKey, privateKey }, service, subject) => {
    const now = clock.now()
    const key = `${publicKey} ${service} ${subject}`
    const cached = tokens.get(key)
    if (cached && Math.abs(now - cached.madeAt) < RENEW_MS) return cached.header
    // The library checks the expiry against the system's clock.
    const expiry = Math.floor((Date.now() + LIFE_MS) / SECOND)
    const header = getVapidHeaders(service, subject, publicKey, privateKey, 'aes128gcm', expiry).Authorization
    tokens.set(key, { header, madeAt: now })
    return header
  }
}
