import type { ClientRequest, IncomingMessage, RequestOptions } from 'node:http'
import type { SecureContext } from 'node:tls'
import * as v from 'valibot'
import { NodbellError, type Relay, type Transport } from '#protocol'
import { after } from '../system/signals.ts'
import { words } from './words.ts'

/** What `pair` remembers, because an agent may start the hook with another environment than the user's shell has. */
export const Network = v.object({
  proxy: v.optional(v.string()),
  ca: v.optional(v.string()),
  /** Sent with every call, to get past a proxy in front of the relay that wants a login. */
  headers: v.optional(v.record(v.string(), v.string())),
})
export type Network = v.InferOutput<typeof Network>

/** Room for the longest roster, and a bound on what a relay can make us hold. */
const RESPONSE_BYTES = 32 * 1024 * 1024
/** The link's poll rotates through the idle connections, which keeps them open, so a call needs no new handshake. */
const POOLING = { keepAlive: true, scheduling: 'fifo', timeout: 50_000, maxFreeSockets: 2 } as const
/** The proxy library tries a proxy's addresses one after the other, and gives each this long. */
const PROXY_ATTEMPT_MS = 3000

export function relayAt(origin: string, network: Network): Relay {
  let client: Promise<Client> | undefined
  const transport: Transport = async ({ url, method, headers, body, signal, timeoutMs }) => {
    client ??= clientFor(origin, network)
    const { request, options } = await client
    signal?.throwIfAborted()
    const outgoing = request(url, { ...options, method, headers: { ...network.headers, ...headers } })
    let stop = (_: unknown): void => {}
    const abort = (): void => stop(signal?.reason)
    const timer = setTimeout(() => stop(new Error('no response in time')), timeoutMs)
    signal?.addEventListener('abort', abort)
    try {
      // A request that is still connecting reports nothing when it is destroyed, so `stop` rejects by itself.
      return await new Promise((resolve, reject) => {
        stop = reject
        outgoing.on('error', reject).on('response', (response) => read(response).then(resolve, reject))
        outgoing.end(body)
      })
    } catch (error) {
      outgoing.destroy()
      // When every address of a proxy fails, Node's error has a code and no message.
      throw error instanceof AggregateError ? error.errors[0] : error
    } finally {
      clearTimeout(timer)
      signal?.removeEventListener('abort', abort)
    }
  }
  return { origin, transport }
}

export async function readBody(response: IncomingMessage, mostBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of response) {
    size += chunk.length
    if (size > mostBytes) throw new Error('response too long')
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

async function read(response: IncomingMessage): ReturnType<Transport> {
  const body = (await readBody(response, RESPONSE_BYTES)).toString()
  if (isLoginPage(response, body)) throw new Error(words.loginPage)
  return { status: response.statusCode ?? 0, body }
}

/** The relay never redirects a call, and its own refusals are JSON. */
function isLoginPage({ statusCode, headers }: IncomingMessage, body: string): boolean {
  if (headers['content-type']?.includes('json')) return false
  if (headers.location)
    return /log_?-?[io]n|sign_?-?in|auth|sso|saml|[?&](rd|redirect\w*|next|return\w*)=/i.test(headers.location)
  return statusCode === 401 || /type=["']?password|\b(log|sign) ?in\b/i.test(body)
}

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname)

/** Returns the proxy for this address. Any proxy variable in the environment overrides what `pair` saved. */
export async function proxyFor(origin: string, network: Network): Promise<string | undefined> {
  const variables = ['https_proxy', 'http_proxy', 'all_proxy'].flatMap((name) => [name, name.toUpperCase()])
  if (!variables.some((name) => process.env[name])) return network.proxy
  return (await import('proxy-from-env')).getProxyForUrl(origin) || undefined
}

interface Client {
  request(url: string, options: RequestOptions): ClientRequest
  options: RequestOptions & { secureContext?: SecureContext | undefined }
}

/** Loads TLS and proxy support only if this relay needs them, because each slows the start. */
export async function clientFor(origin: string, network: Network): Promise<Client> {
  const isSecure = origin.startsWith('https:')
  const { request, Agent } = isSecure ? await import('node:https') : await import('node:http')
  const secureContext = network.ca ? await trusting(network.ca) : undefined
  const proxy = await proxyFor(origin, network)
  const agent = proxy
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, {
        secureContext,
        keepAlive: true,
        autoSelectFamilyAttemptTimeout: PROXY_ATTEMPT_MS,
      })
    : (await import('#network')).withRacedConnections(new Agent(POOLING), isSecure)
  return { request, options: { secureContext, agent } }
}

/** It is made once, because reading the usual root certificates takes tens of milliseconds. */
async function trusting(ca: string): Promise<SecureContext> {
  const { createSecureContext, rootCertificates } = await import('node:tls')
  return createSecureContext({ ca: [...rootCertificates, ca] })
}

/** Ends a call as `unreachable` after a time. */
export function noResponse(ms: number): AbortSignal {
  return after(ms, new NodbellError('unreachable', { detail: words.noResponse(Math.round(ms / 100) / 10) }))
}
