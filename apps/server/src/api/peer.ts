import { isIPv4, isIPv6 } from 'node:net'
import type { HttpBindings } from '@hono/node-server'
import type { Context } from 'hono'

/** The other end of one HTTP call. */
export interface Peer {
  /** The network that the call came from: see `addressOf`. */
  address(): string
  /** The relay's origin, as the caller addressed it. */
  origin(): string
  /** Calls back once the caller has hung up, or the call is over. */
  onHangUp(listener: () => void): void
  /** Calls back, perhaps twice, once the response has left this process or never will. */
  onSent(listener: () => void): void
}

export function peerOf(c: Context, proxies: number): Peer {
  const node = c.env as HttpBindings | undefined
  const forwarded = (name: string): string | undefined =>
    proxies > 0 ? c.req.header(`x-forwarded-${name}`)?.split(',')[0]?.trim() : undefined
  return {
    address() {
      return addressOf(node?.incoming.socket.remoteAddress, c.req.header('x-forwarded-for'), proxies)
    },
    origin() {
      const asked = new URL(c.req.url)
      const named = `${forwarded('proto') === 'https' ? 'https:' : asked.protocol}//${forwarded('host') ?? asked.host}`
      const { host, origin } = URL.parse(named) ?? asked
      // Behind a proxy that terminates TLS, only the browser knows the scheme.
      return c.req.header('origin') === `https://${host}` ? `https://${host}` : origin
    },
    onHangUp(listener) {
      // The request's abort signal is avoided. It is created on demand, and would be a large part of a long poll's
      // memory.
      if (node ? node.outgoing.destroyed : c.req.raw.signal.aborted) listener()
      else if (node) node.outgoing.on('close', listener)
      else c.req.raw.signal.addEventListener('abort', listener)
    },
    onSent(listener) {
      if (!node || node.incoming.socket.destroyed) return listener()
      // A response that is queued behind another is not told when their connection closes.
      const socket = node.incoming.socket.setMaxListeners(0).on('close', listener)
      node.outgoing.on('close', () => socket.off('close', listener)).on('close', listener)
    },
  }
}

/**
 * Returns the address that rate limits apply to: an IPv4 address, or the /64 of an IPv6 address, which one subscriber
 * owns. Each trusted proxy appends its peer to X-Forwarded-For. Earlier entries come from the caller, and are not
 * trusted.
 */
export function addressOf(peer: string | undefined, forwardedFor: string | undefined, proxies: number): string {
  const hops = proxies > 0 && forwardedFor ? forwardedFor.split(',') : []
  const address = (hops.slice(-proxies)[0] ?? peer ?? '').trim().replace(/^::ffff:(?=\d+\.)|%.*$/gi, '')
  if (isIPv4(address)) return address
  if (!isIPv6(address)) return 'unknown'
  const [head = [], tail = []] = address.split('::').map((part) => part.split(':').filter(Boolean))
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail]
  return groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16).toString(16))
    .join(':')
}
