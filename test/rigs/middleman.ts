// An HTTP server that stands in for the relay, records all traffic, and can lie about any of it.
import { createServer, type IncomingHttpHeaders, request } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { type Listening, listen } from './listen.ts'

export type Exchange = { method: string; path: string; headers: IncomingHttpHeaders; sent: string; received?: string }

/** Returns the JSON or the `Response` to answer with, or undefined to let the exchange pass. `forward` gives the real relay's JSON. */
// biome-ignore lint/suspicious/noExplicitAny: a liar is not bound by the schemas
export type Lie = (exchange: Exchange, forward: () => Promise<any>) => unknown

export type Middleman = Listening & {
  traffic: Exchange[]
  /** Replaces the current lie, for exchanges whose path matches. With no arguments, it is honest again. */
  lie(path?: RegExp, lie?: Lie): void
}

type Answer = { status: number; headers: IncomingHttpHeaders; body: Buffer }

async function madeUp(lie: unknown): Promise<Answer> {
  const response = lie instanceof Response ? lie : Response.json(lie)
  const body = Buffer.from(await response.arrayBuffer())
  return { status: response.status, headers: Object.fromEntries(response.headers), body }
}

/** The Host header is passed on, so the relay takes the middleman's address for its own. */
export async function startMiddleman(target: string): Promise<Middleman> {
  const traffic: Exchange[] = []
  let current: { path: RegExp; lie: Lie } | undefined

  const server = createServer(async (incoming, outgoing) => {
    const { method = 'GET', url: path = '/', headers } = incoming
    const hungUp = new AbortController()
    outgoing.on('close', () => hungUp.abort())
    try {
      const body = await buffer(incoming)
      const exchange: Exchange = { method, path, headers, sent: body.toString() }
      traffic.push(exchange)
      let real: Promise<Answer> | undefined
      const forward = (): Promise<Answer> => {
        real ??= new Promise((resolve, reject) => {
          const upstream = request(target + path, { method, headers, signal: hungUp.signal }, (response) =>
            buffer(response).then(
              (bytes) => resolve({ status: response.statusCode ?? 502, headers: response.headers, body: bytes }),
              reject,
            ),
          )
          upstream.on('error', reject).end(body)
        })
        return real
      }
      const lied = current?.path.test(path)
        ? await current.lie(exchange, async () => JSON.parse((await forward()).body.toString()))
        : undefined
      const response = lied === undefined ? await forward() : await madeUp(lied)
      exchange.received = response.body.toString()
      outgoing.writeHead(response.status, response.headers).end(response.body)
    } catch {
      outgoing.destroy()
    }
  })

  return {
    ...(await listen(server)),
    traffic,
    lie(path, lie) {
      current = path && lie && { path, lie }
    },
  }
}
