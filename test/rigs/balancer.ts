// A TCP proxy that takes turns among relays, passes over one that is down, and can be as bad as a real network.
import { connect, createServer, type Socket } from 'node:net'
import { type Listening, listen } from './listen.ts'

export type Balancer = Listening & {
  /** The connections that it has cut, for any of the reasons below. */
  readonly cuts: number
  /** Resets every open connection. */
  cut(): void
  /** Every open connection carries nothing more, and neither end is told, as after a failover. New ones work. */
  silence(): void
  /** While on, calls reach the relay and are cut in place of their response. */
  loseResponses(on: boolean): void
}

/** With `idleMs`, it cuts each connection that has been silent for that long. */
export async function startBalancer(ports: number[], idleMs = 0): Promise<Balancer> {
  const open = new Set<Socket>()
  const silent = new WeakSet<Socket>()
  let [turn, cuts, losing] = [0, 0, false]

  function cut(client: Socket): void {
    if (!open.delete(client)) return
    cuts++
    client.resetAndDestroy()
  }

  function forward(client: Socket, [port, ...others]: number[]): void {
    if (!port || client.destroyed) return void client.destroy()
    const relay = connect({ port, host: '127.0.0.1', noDelay: true })
    const tryNext = (): void => forward(client, others)
    client.on('close', () => silent.has(client) || relay.destroy())
    relay.on('error', tryNext).on('connect', () => {
      relay.off('error', tryNext).on('error', () => {})
      relay.on('data', (chunk) => silent.has(client) || (losing ? cut(client) : client.write(chunk)))
      relay.on('close', () => silent.has(client) || client.end())
      client.pipe(relay)
    })
  }

  const server = createServer({ noDelay: true }, (client) => {
    open.add(client)
    client.on('error', () => {}).on('close', () => open.delete(client))
    client.on('finish', () => open.delete(client)).setTimeout(idleMs, () => cut(client))
    const first = turn++ % ports.length
    forward(client, [...ports.slice(first), ...ports.slice(0, first)])
  })

  return {
    ...(await listen(server)),
    get cuts() {
      return cuts
    },
    cut: () => open.forEach(cut),
    silence() {
      for (const client of open) silent.add(client.unpipe())
    },
    loseResponses(on) {
      losing = on
    },
  }
}
