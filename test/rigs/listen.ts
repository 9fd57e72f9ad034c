import { once } from 'node:events'
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net'

export type Listening = {
  port: number
  /** `http://127.0.0.1:PORT` */
  origin: string
  /** Also cuts the connections that are still open. */
  stop(): Promise<void>
}

/** Puts a TCP, TLS or HTTP server on loopback, on a free port unless one is given. */
export async function listen(server: Server, wantedPort = 0): Promise<Listening> {
  const sockets = new Set<Socket>()
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))))
  await once(server.listen(wantedPort, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  return {
    port,
    origin: `http://127.0.0.1:${port}`,
    async stop() {
      for (const socket of sockets) socket.destroy()
      await new Promise((closed) => server.close(closed))
    },
  }
}

/** A loopback port that nothing listens on, for a program that cannot choose its own. */
export async function freePort(): Promise<number> {
  const { port, stop } = await listen(createServer())
  await stop()
  return port
}
