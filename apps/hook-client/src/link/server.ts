// The link's side of its socket. A caller can only report and ask. It can never answer a request or give an
// instruction.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { limits, NodbellError } from '#protocol'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'
import { HEARTBEAT_MS } from './wire.ts'

export interface Call {
  /** Undefined when it was longer than the limit. */
  body: string | undefined
  /** Aborts when the caller hangs up. */
  signal: AbortSignal
  /** Begins the reply with this line, and sends heartbeats from then on. */
  begin(line: string): void
}

/** Resolves to the last line of the reply. A route that throws `WrongLink` sends the caller to look for another link. */
export type Route = (call: Call) => Promise<string>
export type Routes = Record<string, Route>

export class WrongLink extends Error {}

/** A hook's input at its limit, and the variables before it. */
const BODY_BYTES = limits.hookInputBytes + 64 * 1024

export interface SocketServer {
  server: Server
  /** How many callers are waiting for a reply. */
  callers(): number
}

export function createSocketServer(routes: Routes): SocketServer {
  const beating = new Set<ServerResponse>()
  let isBeating = false
  let callers = 0

  function beat(): void {
    for (const response of beating) response.write('\n')
    isBeating = beating.size > 0
    if (isBeating) setTimeout(beat, HEARTBEAT_MS)
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = Object.hasOwn(routes, request.url ?? '') && routes[request.url as string]
    if (!route) return void response.writeHead(404).end()
    const hungUp = new AbortController()
    callers++
    response.on('close', () => {
      callers--
      beating.delete(response)
      if (!response.writableFinished) hungUp.abort()
    })
    function begin(line: string): void {
      if (response.headersSent || hungUp.signal.aborted) return
      response.write(`${line}\n`)
      beating.add(response)
      if (!isBeating) setTimeout(beat, HEARTBEAT_MS)
      isBeating = true
    }
    try {
      const result = await route({ body: await readBody(request), signal: hungUp.signal, begin })
      beating.delete(response)
      response.end(result)
    } catch (error) {
      if (!hungUp.signal.aborted && !(error instanceof WrongLink)) log(describe(error))
      if (response.headersSent) response.destroy()
      else response.writeHead(error instanceof WrongLink ? 409 : 400).end()
    }
  }

  return { server: createServer((request, response) => void serve(request, response)), callers: () => callers }
}

/** What is past the limit is read and thrown away, so that the caller gets its reply. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  let chunks: Buffer[] | undefined = []
  let size = 0
  for await (const chunk of request) {
    size += chunk.length
    if (size > BODY_BYTES) chunks = undefined
    chunks?.push(chunk)
  }
  return chunks && Buffer.concat(chunks).toString()
}

/** A call's body, or the `too_large` error. */
export function bodyOf({ body }: Call): string {
  if (body === undefined) throw new NodbellError('too_large')
  return body
}
