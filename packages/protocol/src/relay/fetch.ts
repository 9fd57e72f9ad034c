import type { Transport } from './transport.ts'

/** The transport of the web app. The hook client has its own, because `fetch` makes Node slow to start. */
export const fetchTransport: Transport = async ({ url, method, headers, body, signal, timeoutMs }) => {
  const exchange = new AbortController()
  const abort = (): void => exchange.abort()
  const timer = setTimeout(abort, timeoutMs)
  signal?.addEventListener('abort', abort)
  try {
    signal?.throwIfAborted()
    const response = await fetch(url, {
      method,
      headers,
      body,
      signal: exchange.signal,
      redirect: 'manual',
      // The relay uses no cookie, but a proxy in front of it may.
      credentials: 'same-origin',
    })
    return { status: response.status, body: await response.text() }
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', abort)
  }
}
