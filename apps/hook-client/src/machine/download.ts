import { once } from 'node:events'
import type { IncomingMessage } from 'node:http'
import { MINUTE, MiB } from '#protocol'
import { clientFor, isLoopback, readBody } from './network.ts'
import { words } from './words.ts'

const MOST_BYTES = 512 * MiB
const MOST_REDIRECTS = 5
const SILENCE_MS = MINUTE

/**
 * Downloads a file through the environment's proxy. The file will be executed, so plain HTTP is accepted only on
 * loopback.
 */
export async function download(url: URL, redirects = 0): Promise<Buffer> {
  if (url.protocol !== 'https:' && !(url.protocol === 'http:' && isLoopback(url))) throw new Error(words.needsHttps)
  const { request, options } = await clientFor(url.origin, {})
  const outgoing = request(url.href, options).end()
  const silence = AbortSignal.timeout(SILENCE_MS)
  // This timer keeps the process alive, which the connection attempts do not.
  const alive = setTimeout(() => {}, SILENCE_MS + 1)
  try {
    const [response] = (await once(outgoing, 'response', { signal: silence })) as [IncomingMessage]
    const { statusCode, headers } = response
    if (headers.location && redirects < MOST_REDIRECTS)
      return await download(new URL(headers.location, url), redirects + 1)
    if (statusCode !== 200) throw new Error(`HTTP ${statusCode}`)
    response.setTimeout(SILENCE_MS, () => response.destroy(new Error('no response in time')))
    return await readBody(response, MOST_BYTES)
  } finally {
    clearTimeout(alive)
    outgoing.on('error', () => {}).destroy()
  }
}
