// web-push encrypts, but does not send: its client has no total deadline, and reads a response of any size.

import http from 'node:http'
import https from 'node:https'
import { withRacedConnections } from '#network'
import { SECOND } from '#protocol'
import type { Clock } from '../system/clock.ts'
import { causeOf } from '../system/errors.ts'

export interface PushRequest {
  endpoint: string
  headers: Record<string, string | number>
  body: Buffer
}

export interface PushResponse {
  /** The HTTP status, or zero if no response came. */
  status: number
  /** What the service said went wrong, such as Apple's `BadJwtToken`, or else a system error. */
  reason?: string | undefined
  retryAfter?: string | undefined
}

/** Never rejects, follows no redirect, and settles within `PUSH_DEADLINE_MS`. */
export type PushSender = (request: PushRequest) => Promise<PushResponse>

export const PUSH_DEADLINE_MS = 10 * SECOND
/** A connection that has been idle for this long is closed. */
const POOLING = { keepAlive: true, timeout: 5 * SECOND }
const RESPONSE_BYTES = 4096
const REASON_CHARACTERS = 160

export function httpSender(clock: Clock): PushSender {
  const agents = {
    http: withRacedConnections(new http.Agent(POOLING), false),
    https: withRacedConnections(new https.Agent(POOLING), true),
  }
  return ({ endpoint, headers, body }) =>
    new Promise((resolve) => {
      let answer: http.IncomingMessage | undefined
      let text = ''
      const request = endpoint.startsWith('https:')
        ? https.request(endpoint, { method: 'POST', headers, agent: agents.https })
        : http.request(endpoint, { method: 'POST', headers, agent: agents.http })
      const cancel = clock.after(PUSH_DEADLINE_MS, () => abandon('timeout'))

      /** Once the status has arrived it counts, even if reading the body fails. */
      function finish(failure?: string): void {
        cancel()
        resolve(
          answer
            ? {
                status: answer.statusCode ?? 0,
                reason: reasonIn(answer.headers, text),
                retryAfter: answer.headers['retry-after'],
              }
            : { status: 0, reason: failure },
        )
      }
      function abandon(failure?: string): void {
        finish(failure)
        request.destroy()
      }

      request.on('error', (error) => finish(causeOf(error) ?? 'network error'))
      request.on('response', (response) => {
        answer = response
        response.on('close', finish)
        response.on('data', (chunk: Buffer) => {
          text += chunk.toString('latin1', 0, RESPONSE_BYTES)
          if (text.length >= RESPONSE_BYTES) abandon()
        })
      })
      request.end(body)
    })
}

/** Windows gives its reason in a header, Apple and Mozilla in JSON, and Google as plain text. It is logged and shown. */
function reasonIn(headers: http.IncomingHttpHeaders, body: string): string | undefined {
  const said =
    headers['x-wns-error-description']?.toString() ??
    /"(?:reason|message)"\s*:\s*"((?:[^"\\]|\\.)*)/.exec(body)?.[1] ??
    (headers['content-type']?.startsWith('text/plain') ? body : '')
  // An address in it may be the subscription's, which is a secret.
  const plain = said.replace(/https?:\S+|\\[nrt]?|[^ -~]/g, ' ').replace(/ +/g, ' ')
  return plain.trim().slice(0, REASON_CHARACTERS) || undefined
}
