import type { ClientRequest, IncomingMessage, RequestOptions } from 'node:http'
import * as v from 'valibot'
import type { Relay, Transport } from '#protocol'

/** What `pair` remembers, because an agent may start the hook with another environment than the user's shell has. */
export const Network = v.object({ proxy: v.optional(v.string()), ca: v.optional(v.string()) })
export type Network = v.InferOutput<typeof Network>

/** Room for the longest roster, and a bound on what a relay can make us hold. */
const RESPONSE_BYTES = 32 * 1024 * 1024

export function relayAt(origin: string, network: Network): Relay {
  let client: Promise<Client> | undefined
  const transport: Transport = async ({ url, method, headers, body, signal, timeoutMs }) => {
    client ??= clientFor(origin, network)
    const { request, options } = await client
    return new Promise((resolve, reject) => {
      const outgoing = request(url, { ...options, method, headers, signal }, (response) => {
        const chunks: Buffer[] = []
        let size = 0
        response.on('error', reject)
        response.on('end', () => resolve({ status: response.statusCode ?? 0, body: Buffer.concat(chunks).toString() }))
        response.on('data', (chunk: Buffer) => {
          size += chunk.length
          if (size > RESPONSE_BYTES) outgoing.destroy(new Error('response too long'))
          else chunks.push(chunk)
        })
      })
      const timer = setTimeout(() => outgoing.destroy(new Error('no response in time')), timeoutMs).unref()
      outgoing.on('close', () => clearTimeout(timer))
      // When every address of a host fails, Node's error has a code and no message.
      outgoing.on('error', (error: NodeJS.ErrnoException) => reject(error.message ? error : new Error(error.code)))
      outgoing.end(body)
    })
  }
  return { origin, transport }
}

/** The proxy for this address. An environment that says anything of proxies wins over what was remembered. */
export async function proxyFor(origin: string, network: Network): Promise<string | undefined> {
  const variables = ['https_proxy', 'http_proxy', 'all_proxy'].flatMap((name) => [name, name.toUpperCase()])
  if (!variables.some((name) => process.env[name])) return network.proxy
  return (await import('proxy-from-env')).getProxyForUrl(origin) || undefined
}

interface Client {
  request(url: string, options: RequestOptions, onResponse: (response: IncomingMessage) => void): ClientRequest
  options: RequestOptions & { ca?: string[] | undefined }
}

/** Loads no more than this relay needs: TLS and proxies each add to the hook's start. */
async function clientFor(origin: string, network: Network): Promise<Client> {
  const { request } = origin.startsWith('https:')
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http')
  const ca = network.ca ? [...process.getBuiltinModule('node:tls').rootCertificates, network.ca] : undefined
  const proxy = await proxyFor(origin, network)
  const agent = proxy
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, { ca, keepAlive: true })
    : undefined
  return { request, options: { ca, agent } }
}
