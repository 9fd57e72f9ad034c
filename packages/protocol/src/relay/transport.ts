import * as v from 'valibot'
import { codedError, isTransient, NodbellError } from '../errors.ts'
import { limits } from '../limits.ts'
import { API_ROOT, Failure, type Route } from './api.ts'

export interface HttpRequest {
  method: string
  url: string
  headers: Record<string, string>
  body?: string | undefined
  signal?: AbortSignal | undefined
  /**
   * The deadline for the whole exchange. Without it, a connection that a router has silently dropped would hang for
   * ever.
   */
  timeoutMs: number
}

/** The one piece of I/O that the protocol needs. It rejects when no whole response arrived, and follows no redirect. */
export type Transport = (request: HttpRequest) => Promise<{ status: number; body: string }>

export interface Relay {
  origin: string
  transport: Transport
}

/** Calls one route. Throws a `NodbellError`, or the signal's reason. */
export async function call<Input extends object, Output>(
  relay: Relay,
  route: Route<Input, Output>,
  input: NoInfer<Input>,
  { token, signal }: { token?: string | undefined; signal?: AbortSignal | undefined } = {},
): Promise<Output> {
  const { id = '', ...rest } = input as { id?: string }
  const hasBody = route.method === 'POST' || route.method === 'PUT'
  const response = await relay
    .transport({
      method: route.method,
      url: relay.origin + API_ROOT + route.path.replace(':id', encodeURIComponent(id)),
      headers: {
        ...(hasBody && { 'content-type': 'application/json' }),
        ...(token && { authorization: `Bearer ${token}` }),
      },
      body: hasBody ? JSON.stringify(rest) : undefined,
      signal,
      timeoutMs: limits.pollMs + 15_000,
    })
    .catch((error: Error) => {
      signal?.throwIfAborted()
      throw new NodbellError('unreachable', { detail: error.message })
    })

  if (response.status >= 300) throw failureOf(response)
  const output = v.safeParse(v.pipe(v.string(), v.parseJson(), route.output), response.body)
  if (!output.success) throw new NodbellError('not_a_relay')
  return output.output
}

function failureOf({ status, body }: { status: number; body: string }): NodbellError {
  const failure = v.safeParse(v.pipe(v.string(), v.parseJson(), Failure), body)
  if (!failure.success) {
    // The response may come from a proxy, either because the relay is down or because the proxy refused the call.
    const code =
      status >= 500 || status === 408
        ? 'unreachable'
        : status === 413
          ? 'too_large'
          : status === 429
            ? 'rate_limited'
            : 'not_a_relay'
    return new NodbellError(code, { detail: `HTTP ${status}` })
  }
  const { code, detail } = failure.output.error
  // A relay that responds but lacks this route is older than this client.
  if (code === 'not_found') return new NodbellError('relay_too_old')
  return codedError(code, { detail: detail?.slice(0, 300), isRelaysWord: true })
}

/** Exponential backoff with jitter: the pause after this many failures. */
export function backoffMs(failures: number, firstMs = 100, longestMs = 5000): number {
  return Math.min(firstMs * 2 ** failures, longestMs) * (0.75 + Math.random() / 4)
}

/** Retries a call after transient failures, with a growing pause of up to five seconds, until the signal aborts. */
export async function retry<T>(
  attempt: () => Promise<T>,
  signal?: AbortSignal,
  onFailure?: (error: NodbellError) => void,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt()
    } catch (error) {
      if (!isTransient(error)) throw error
      onFailure?.(error as NodbellError)
      await pause(backoffMs(failures), signal)
    }
  }
}

/** Rejects with the signal's reason if that comes first. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    const abort = (): void => {
      clearTimeout(timer)
      reject(signal?.reason)
    }
    const timer = setTimeout(() => {
      signal?.removeEventListener('abort', abort)
      resolve()
    }, ms)
    signal?.addEventListener('abort', abort, { once: true })
  })
}
