// Real Web Push in one Firefox: a stand-in for Mozilla's service, which never sees a key or a plaintext.
import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { type WebSocket, WebSocketServer } from 'ws'
import { listen } from './listen.ts'
import { type Channel, type PushFront, startPushFront } from './push-front.ts'

export type Autopush = Omit<PushFront, 'open'> & {
  /** Point Firefox at this service. */
  preferences: Record<string, unknown>
  /** The service loses the browser's subscriptions. Senders get 410, and the worker `pushsubscriptionchange`. */
  forget(): void
}

type FromFirefox =
  | { messageType: 'hello' }
  | { messageType: 'register' | 'unregister'; channelID: string; key?: string }
  | { messageType: 'ack'; updates: { version: string }[] }
  | { messageType?: undefined }

const newBrowserId = (): string => randomUUID().replaceAll('-', '')

export async function startAutopush(): Promise<Autopush> {
  const front = await startPushFront()
  const channels = new Map<string, Channel>()
  const unacknowledged = new Map<string, object>()
  let uaid = newBrowserId()
  let browser: WebSocket | undefined
  const send = (frame: object): void => browser?.send(JSON.stringify(frame))

  function register(channelID: string, vapidKey?: string): string {
    const channel = front.open(vapidKey, ({ body }) => {
      const version = randomUUID()
      const payload = { data: body.toString('base64url'), headers: { encoding: 'aes128gcm' } }
      const frame = { messageType: 'notification', channelID, version, ...(body.length > 0 && payload) }
      unacknowledged.set(version, frame)
      send(frame)
    })
    channels.set(channelID, channel)
    return channel.endpoint
  }

  function receive(frame: FromFirefox): void {
    const confirm = (more: object): void => send({ messageType: frame.messageType, status: 200, ...more })
    switch (frame.messageType) {
      case 'hello':
        confirm({ uaid, use_webpush: true, broadcasts: {} })
        for (const waiting of unacknowledged.values()) send(waiting)
        break
      case 'register':
        confirm({ channelID: frame.channelID, pushEndpoint: register(frame.channelID, frame.key) })
        break
      case 'unregister':
        channels.get(frame.channelID)?.unsubscribe()
        confirm({ channelID: frame.channelID })
        break
      case 'ack':
        for (const { version } of frame.updates) unacknowledged.delete(version)
        break
      case undefined:
        // An empty frame is a ping.
        send({})
    }
  }

  const server = createServer()
  new WebSocketServer({ server }).on('connection', (socket) => {
    browser = socket.on('error', () => {}).on('message', (data) => receive(JSON.parse(String(data))))
  })
  const back = await listen(server)

  return {
    origin: front.origin,
    requests: front.requests,
    preferences: {
      'dom.push.serverURL': `ws://127.0.0.1:${back.port}/`,
      'dom.push.testing.allowInsecureServerURL': true,
      'dom.push.connection.enabled': true,
      'dom.push.retryBaseInterval': 200,
    },
    forget() {
      for (const channel of channels.values()) channel.unsubscribe()
      unacknowledged.clear()
      uaid = newBrowserId()
      // After a polite close, Firefox takes its time to come back.
      browser?.terminate()
    },
    stop: async () => void (await Promise.all([front.stop(), back.stop()])),
  }
}
