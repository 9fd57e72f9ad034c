// A push service and a browser's half of RFC 8291 in one, for tests that need no real browser.
import { createECDH, type ECDH, randomBytes } from 'node:crypto'
import { createRequire } from 'node:module'
import { type Channel, type PushFront, type PushRequest, startPushFront } from './push-front.ts'
import { until } from './until.ts'

const ece: {
  decrypt(body: Buffer, keys: { version: 'aes128gcm'; privateKey: ECDH; authSecret: string }): Buffer
} = createRequire(import.meta.url)('http_ece')

/** An accepted request, with its payload decrypted. */
export type PushMessage = PushRequest & { text: string }

export type Subscription = Channel & {
  keys: { p256dh: string; auth: string }
  /** All that was delivered. */
  messages: PushMessage[]
  /** Waits for the first message that no earlier call has returned. */
  nextMessage(): Promise<PushMessage>
  /** What a browser would hand to the app. */
  toJSON(): { endpoint: string; keys: Subscription['keys'] }
}

export type PushService = Omit<PushFront, 'open'> & {
  subscribe(vapidKey?: string, onMessage?: (message: PushMessage) => void): Subscription
}

export async function startPushService(): Promise<PushService> {
  const { open, ...front } = await startPushFront()
  return {
    ...front,
    subscribe(vapidKey, onMessage) {
      const privateKey = createECDH('prime256v1')
      const keys = { p256dh: privateKey.generateKeys('base64url'), auth: randomBytes(16).toString('base64url') }
      const messages: PushMessage[] = []
      const channel = open(vapidKey, (request) => {
        const text = ece.decrypt(request.body, { version: 'aes128gcm', privateKey, authSecret: keys.auth }).toString()
        const message = { ...request, text }
        messages.push(message)
        onMessage?.(message)
      })
      let taken = 0
      return {
        ...channel,
        keys,
        messages,
        nextMessage() {
          const index = taken++
          const replies = (): string => JSON.stringify(channel.requests.map((request) => request.reply))
          return until(
            () => `push ${index + 1}; the replies so far were ${replies()}`,
            () => messages[index],
          )
        },
        toJSON: () => ({ endpoint: channel.endpoint, keys }),
      }
    },
  }
}
