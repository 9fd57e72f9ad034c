// The side of a push service that senders see (RFC 8030 and 8292), in plain HTTP on loopback.
import { createPublicKey, randomUUID, verify } from 'node:crypto'
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { listen } from './listen.ts'

/** `hang` never answers, `drip` never finishes its answer, and `reset` cuts the connection. */
export type Reply =
  number | { status: number; headers?: Record<string, string>; body?: string } | 'hang' | 'drip' | 'reset'

export type VapidClaims = { aud: string; exp: number; sub: string }

export type PushRequest = {
  endpoint: string
  headers: IncomingHttpHeaders
  /** As on the wire: still encrypted. */
  body: Buffer
  /** Present only when the token is valid for this service and this subscription. */
  vapid?: VapidClaims
  reply: Reply
}

export type Channel = {
  endpoint: string
  /** Every attempt to send to it, accepted or not. */
  requests: PushRequest[]
  /** Gives these replies to the next requests, one each. Only a 2xx delivers. */
  replyNext(...replies: Reply[]): void
  /** Gives this reply from now on; with no argument, behaves again. */
  replyAlways(reply?: Reply): void
  /** From now on senders get 410. */
  unsubscribe(): void
}

export type PushFront = {
  /** What the relay needs in NODBELL_PUSH_HOSTS. */
  origin: string
  /** Every attempt to send to any endpoint. */
  requests: PushRequest[]
  /** Without a `vapidKey`, any sender with a valid token may send. If `deliver` throws, the sender gets 400. */
  open(vapidKey: string | undefined, deliver: (request: PushRequest) => void): Channel
  stop(): Promise<void>
}

const bytes = (base64url = ''): Buffer => Buffer.from(base64url, 'base64url')

function checkVapid(authorization: string, origin: string, vapidKey?: string): VapidClaims | undefined {
  const [, header, payload, signature, sender] = /^vapid t=(.+)\.(.+)\.(.+), ?k=(.+)$/.exec(authorization) ?? []
  const point = bytes(sender)
  if (vapidKey && !point.equals(bytes(vapidKey))) return undefined
  try {
    const [x, y] = [point.toString('base64url', 1, 33), point.toString('base64url', 33)]
    const key = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } })
    const signed = Buffer.from(`${header}.${payload}`)
    const genuine = verify('sha256', signed, { key, dsaEncoding: 'ieee-p1363' }, bytes(signature))
    const claims: VapidClaims = JSON.parse(bytes(payload).toString())
    const secondsLeft = claims.exp - Date.now() / 1000
    return genuine && claims.aud === origin && secondsLeft > 0 && secondsLeft <= 24 * 3600 ? claims : undefined
  } catch {
    return undefined
  }
}

function judge({ vapid, headers, body }: PushRequest): number {
  if (!vapid) return 403
  if (body.length > 4096) return 413
  const wellFormed =
    /^\d+$/.test(`${headers.ttl}`) &&
    /^[\w-]{1,32}$/.test(`${headers.topic ?? 'none'}`) &&
    (body.length === 0 || headers['content-encoding'] === 'aes128gcm')
  return wellFormed ? 201 : 400
}

function accepts(reply: Reply): boolean {
  return typeof reply !== 'string' && (typeof reply === 'number' ? reply : reply.status) < 300
}

function send(response: ServerResponse, reply: Reply): void {
  if (reply === 'reset') response.destroy()
  else if (reply === 'drip') {
    const timer = setInterval(() => response.write('.'), 50)
    response.writeHead(500).on('close', () => clearInterval(timer))
  } else if (typeof reply === 'number') response.writeHead(reply).end()
  else if (reply !== 'hang') response.writeHead(reply.status, reply.headers).end(reply.body)
}

export async function startPushFront(): Promise<PushFront> {
  const channels = new Map<string, (request: PushRequest) => void>()
  const requests: PushRequest[] = []

  const { origin, stop } = await listen(
    createServer(async (incoming, response) => {
      const body = await buffer(incoming).catch(() => undefined)
      if (!body) return
      const request: PushRequest = { endpoint: origin + incoming.url, headers: incoming.headers, body, reply: 404 }
      if (incoming.method === 'POST') channels.get(request.endpoint)?.(request)
      requests.push(request)
      send(response, request.reply)
    }),
  )

  function open(vapidKey: string | undefined, deliver: (request: PushRequest) => void): Channel {
    const next: Reply[] = []
    let always: Reply | undefined
    const channel: Channel = {
      endpoint: `${origin}/push/${randomUUID()}`,
      requests: [],
      replyNext: (...replies) => void next.push(...replies),
      replyAlways(reply) {
        always = reply
      },
      unsubscribe: () => channel.replyAlways(410),
    }
    channels.set(channel.endpoint, (request) => {
      channel.requests.push(request)
      request.vapid = checkVapid(request.headers.authorization ?? '', origin, vapidKey)
      request.reply = next.shift() ?? always ?? judge(request)
      try {
        if (accepts(request.reply)) deliver(request)
      } catch (error) {
        request.reply = { status: 400, body: String(error) }
      }
    })
    return channel
  }

  return { origin, requests, open, stop }
}
