// A connection to Codex's server: JSON-RPC, with one message in each WebSocket frame.
import { once } from 'node:events'
import { createConnection } from 'node:net'
import * as v from 'valibot'
import WebSocket from 'ws'
import { JsonObject, SECOND } from '#protocol'
import { version } from '../../../../../../package.json'
import { log } from '../../../system/log.ts'
import { describe } from '../../../system/problem.ts'

const Id = v.union([v.string(), v.number()])
export type RequestId = v.InferOutput<typeof Id>

const Message = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    id: v.optional(Id),
    method: v.optional(v.string()),
    params: v.fallback(JsonObject, {}),
    result: v.optional(v.unknown()),
    error: v.optional(v.object({ message: v.string() })),
  }),
)

/** A notification from the server, or with an `id`, a request. */
export interface Incoming {
  id?: RequestId | undefined
  method: string
  params: Record<string, unknown>
}

/** An error response from the server. */
export class ServerError extends Error {}

/**
 * It deliberately has no way to answer a request with an error, because Codex would treat that as the user's denial.
 */
export interface Client {
  /** Aborts when the connection has closed. That ends all of its subscriptions, and decides no request. */
  closed: AbortSignal
  call(method: string, params: object): Promise<unknown>
  answer(id: RequestId, result: object): void
  close(): void
}

const CALL_MS = 5 * SECOND

/** These come often or are large, and nothing here reads them. */
const UNWANTED = [
  'item/commandExecution/outputDelta',
  'item/fileChange/patchUpdated',
  'item/reasoning/summaryTextDelta',
  'item/reasoning/textDelta',
  'turn/diff/updated',
  'hook/started',
  'hook/completed',
]

export async function connect(path: string, receive: (message: Incoming) => void): Promise<Client> {
  const socket = new WebSocket('ws://localhost/', {
    createConnection: () => createConnection(path),
    perMessageDeflate: false,
    handshakeTimeout: CALL_MS,
    // This lets the caller of a call handle its result before any later message is dispatched.
    allowSynchronousEvents: false,
  })
  const closing = new AbortController()
  const waiting = new Map<RequestId | undefined, { resolve(result: unknown): void; reject(error: Error): void }>()
  let lastId = 0
  const send = (message: object): void => socket.send(JSON.stringify(message))

  function take(data: WebSocket.RawData): void {
    const { id, method, params, result, error } = v.parse(Message, String(data))
    if (method !== undefined) receive({ id, method, params })
    else if (error) waiting.get(id)?.reject(new ServerError(error.message))
    else waiting.get(id)?.resolve(result)
  }

  async function call(method: string, params: object): Promise<unknown> {
    const id = ++lastId
    const timer = setTimeout(() => waiting.get(id)?.reject(new Error(`Codex did not answer ${method}`)), CALL_MS)
    try {
      closing.signal.throwIfAborted()
      send({ id, method, params })
      return await new Promise((resolve, reject) => waiting.set(id, { resolve, reject }))
    } finally {
      clearTimeout(timer)
      waiting.delete(id)
    }
  }

  function close(): void {
    closing.abort(new Error("The connection to Codex's server has closed"))
    for (const { reject } of waiting.values()) reject(closing.signal.reason)
    socket.close()
  }

  socket.on('error', close).on('close', close)
  socket.on('message', (data) => {
    try {
      if (!closing.signal.aborted) take(data)
    } catch (error) {
      // An error of valibot's quotes the value, which may be the user's text.
      log(v.isValiError(error) ? "A message of Codex's server was not understood" : describe(error))
    }
  })
  try {
    await once(socket, 'open')
    const capabilities = { experimentalApi: true, requestAttestation: false, optOutNotificationMethods: UNWANTED }
    await call('initialize', { clientInfo: { name: 'nodbell', title: 'nodbell', version }, capabilities })
  } catch (error) {
    close()
    throw error
  }
  send({ method: 'initialized' })
  return { closed: closing.signal, call, answer: (id, result) => send({ id, result }), close }
}

/** One call, on a connection of its own. */
export async function callOnce(path: string, method: string, params: object): Promise<unknown> {
  const client = await connect(path, () => {})
  return client.call(method, params).finally(client.close)
}
