// Connects as curl and browsers do (Happy Eyeballs, RFC 8305). Node by itself abandons every address but the last after
// 250 ms, so on a slow network it fails to reach a host whose other address is dead.
import { lookup } from 'node:dns/promises'
import { once } from 'node:events'
import type { Agent, RequestOptions } from 'node:http'
import { connect, type Socket } from 'node:net'
import type { Duplex } from 'node:stream'

const HEAD_START_MS = 250

/** Makes an HTTP or HTTPS agent race a host's addresses when it connects. */
export function withRacedConnections(agent: Agent, isSecure: boolean): Agent {
  const startTls = agent.createConnection.bind(agent)
  agent.createConnection = (options, done) => {
    connectToHost(options.host as string, Number(options.port))
      .then((socket) => (isSecure ? startTls({ ...options, socket } as RequestOptions) : socket))
      .then((socket) => done?.(null, socket as Duplex), done as (error: Error) => void)
    return undefined
  }
  return agent
}

async function connectToHost(host: string, port: number): Promise<Socket> {
  const found = await lookup(host, { all: true })
  const first = found.filter(({ family }) => family === found[0]?.family)
  const others = found.filter((address) => !first.includes(address))
  const alternating = found.flatMap((_, index) => [first[index], others[index]]).flatMap((each) => each?.address ?? [])
  return firstToConnect(alternating.map((address) => () => connect({ port, host: address, noDelay: true })))
}

/** Starts each attempt once the one before has failed or had its head start, and lets them all run until one connects. */
export async function firstToConnect(starts: (() => Socket)[]): Promise<Socket> {
  const sockets: Socket[] = []
  const attempts: Promise<Socket>[] = []
  let winner: Socket | undefined
  for (const start of starts) {
    // An attempt that nobody waits for any more must not keep the process alive.
    const socket = start().unref()
    const attempt = once(socket, 'connect').then(() => (winner ??= socket))
    sockets.push(socket)
    attempts.push(attempt)
    const headStart = new Promise((resolve) => setTimeout(resolve, HEAD_START_MS).unref())
    await Promise.race([Promise.any(attempts), attempt, headStart]).catch(() => {})
    if (winner) break
  }
  try {
    return (await Promise.any(attempts)).ref()
  } catch (error) {
    throw (error as AggregateError).errors.at(-1)
  } finally {
    for (const socket of sockets) if (socket !== winner) socket.destroy()
  }
}
