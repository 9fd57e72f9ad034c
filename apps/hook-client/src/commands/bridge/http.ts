import { createServer, type RequestListener, type Server } from 'node:http'
import type { Socket } from 'node:net'
import { Refusal } from './refusal.ts'

const MOST_CONNECTIONS = 256
/** A whole message may travel in a header, or in the query. */
const HEADER_BYTES = 64 * 1024
const SILENCE_MS = 60_000

/** An HTTP server that takes the URLs that ntfy's takes, and gives a reason even for what it cannot parse. */
export function createHttpServer(onRequest: RequestListener, onRefusal: (refusal: Refusal) => void): Server {
  const server = createServer({ maxHeaderSize: HEADER_BYTES }, onRequest)
  server.maxConnections = MOST_CONNECTIONS

  const [parse] = server.listeners('connection') as ((socket: Socket) => void)[]
  server.removeAllListeners('connection').on('connection', (socket) => {
    const drop = (): void => void socket.destroy()
    socket.unref().on('error', drop).on('end', drop).setTimeout(SILENCE_MS, drop)
    socket.once('data', (first: Buffer) => {
      socket.off('end', drop).setTimeout(0, drop).pause().unshift(withEscapedUrl(first))
      parse?.call(server, socket)
      socket.resume()
    })
  })

  return server.on('clientError', ({ code = '' }: NodeJS.ErrnoException, socket) => {
    if (!code.startsWith('HPE_') || !socket.writable) return void socket.destroy()
    const refusal = new Refusal('http', `(${code})`)
    onRefusal(refusal)
    const head = 'HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\nconnection: close'
    socket.end(`${head}\r\n\r\n${JSON.stringify(refusal)}\n`, () => socket.destroy())
  })
}

/** curl sends `?message=完了` as raw UTF-8, which Node's parser refuses. */
function withEscapedUrl(packet: Buffer): Buffer {
  const escaped = (byte: string): string => `%${byte.charCodeAt(0).toString(16)}`
  return Buffer.from(
    packet.toString('latin1').replace(/^.*/, (line) => line.replace(/[\x80-\xff]/g, escaped)),
    'latin1',
  )
}
