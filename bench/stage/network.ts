import { connect, createServer, type Socket } from 'node:net'
import { createServer as createTlsServer, type TlsOptions } from 'node:tls'
import { type Listening, listen } from '../../test/rigs/listen.ts'

export type Network = Listening & {
  /** How many times a client has spoken so far. */
  readonly sent: number
}

/** A stretch of network in front of a loopback port: it can be long, and it can end TLS. */
export async function startNetwork(
  target: number,
  { roundTripMs = 0, tls }: { roundTripMs?: number; tls?: TlsOptions } = {},
): Promise<Network> {
  let sent = 0
  const later = (work: () => void): unknown => (roundTripMs > 0 ? setTimeout(work, roundTripMs / 2) : work())
  function carry(from: Socket, to: Socket): void {
    from.setNoDelay().on('error', () => {})
    from.on('data', (chunk) => later(() => to.write(chunk))).on('close', () => later(() => to.end()))
  }
  function onConnection(near: Socket): void {
    const far = connect(target, '127.0.0.1')
    carry(far, near)
    carry(
      near.on('data', () => sent++),
      far,
    )
  }
  return {
    ...(await listen(tls ? createTlsServer(tls, onConnection) : createServer(onConnection))),
    get sent() {
      return sent
    },
  }
}
