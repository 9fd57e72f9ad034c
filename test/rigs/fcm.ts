// Real Web Push in one Chromium: a stand-in for Google's service, which never sees a key or a plaintext.
// Chromium opens its push stream only when the machine has a network link besides loopback. The link carries nothing.
import { createHash, randomUUID, X509Certificate } from 'node:crypto'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { createServer as createTlsServer, type TLSSocket } from 'node:tls'
import { makeCertificate } from './certificate.ts'
import type { PushRoute } from './chromium.ts'
import { checkinResponse, dataMessage, loginResponse, type Registration } from './fcm-wire.ts'
import { listen } from './listen.ts'
import { type Channel, type PushFront, startPushFront } from './push-front.ts'

export type Fcm = PushRoute & Omit<PushFront, 'open'>

const googlesEndpoint = /https:\/\/[\w.]+\.google(apis)?\.com\/[\w/]+\//g

/** Chromium puts the token after Google's address by itself. No relay may be handed that address. */
function rewriteEndpoints(origin: string): string {
  return `if (globalThis.PushSubscription) {
    const { prototype } = PushSubscription
    const { get } = Object.getOwnPropertyDescriptor(prototype, 'endpoint')
    const { toJSON } = prototype
    Object.defineProperty(prototype, 'endpoint', { get() { return '${origin}/push/' + get.call(this).split('/').pop() } })
    prototype.toJSON = function () { return { ...toJSON.call(this), endpoint: this.endpoint } }
  }`
}

export async function startFcm(): Promise<Fcm> {
  const front = await startPushFront()
  const certificate = await makeCertificate()
  const channels = new Map<string, Channel>()
  const unacknowledged = new Map<string, Buffer>()
  let stream: TLSSocket | undefined

  function register(registration: Registration): string {
    const channel = front.open(registration.sender, ({ body }) => {
      const id = randomUUID()
      const message = dataMessage(id, registration, body)
      unacknowledged.set(id, message)
      stream?.write(message)
    })
    channels.set(registration.subtype, channel)
    return channel.endpoint.slice(channel.endpoint.lastIndexOf('/') + 1)
  }

  const control = await listen(
    createServer(async (request, response) => {
      const form = new URLSearchParams(await text(request).catch(() => ''))
      const field = (name: string): string => form.get(name) ?? ''
      if (request.url === '/checkin') return response.end(checkinResponse)
      if (!form.has('delete')) {
        return response.end(
          `token=${register({ app: field('app'), subtype: field('X-subtype'), sender: field('sender') })}`,
        )
      }
      channels.get(field('X-subtype'))?.unsubscribe()
      return response.end('token=deleted')
    }),
  )

  const mcs = await listen(
    createTlsServer(certificate, (socket) => {
      // Chromium drops the stream whenever the network changes, and names what it has received when it logs in again.
      socket.on('error', () => {})
      socket.once('data', (login: Buffer) => {
        stream = socket
        socket.write(loginResponse)
        for (const [id, message] of unacknowledged) {
          if (login.includes(id)) unacknowledged.delete(id)
          else socket.write(message)
        }
      })
    }),
  )

  const publicKey = new X509Certificate(certificate.cert).publicKey.export({ type: 'spki', format: 'der' })
  return {
    origin: front.origin,
    requests: front.requests,
    args: [
      `--gcm-checkin-url=${control.origin}/checkin`,
      `--gcm-registration-url=${control.origin}/register`,
      `--gcm-mcs-endpoint=https://127.0.0.1:${mcs.port}`,
      `--ignore-certificate-errors-spki-list=${createHash('sha256').update(publicKey).digest('base64')}`,
    ],
    async attach(context) {
      await context.addInitScript(rewriteEndpoints(front.origin))
      // Init scripts do not run in a service worker, so what that sends is rewritten on its way out.
      await context.route('**', (route) => {
        const body = route.request().postData() ?? ''
        const postData = body.replace(googlesEndpoint, `${front.origin}/push/`)
        return route.fallback(postData === body ? {} : { postData })
      })
    },
    stop: async () => void (await Promise.all([front.stop(), control.stop(), mcs.stop()])),
  }
}
