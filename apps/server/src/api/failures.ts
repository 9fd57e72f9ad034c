import { type ErrorCode, errors, type Failure, NodbellError } from '#protocol'
import { causeOf } from '../system/errors.ts'

const causes: [RegExp, ErrorCode][] = [
  [/^(53100|ENOSPC|EDQUOT)$/, 'disk_full'],
  // Postgres's classes for connections, sign-in, resources and shutdowns, a read-only standby and a stalled transaction.
  [/^(08|28|3D|53|57|25006|25P03)/, 'unavailable'],
  [/^(CONNECT|CANCEL_|QUE(RY|UE)_TIMEOUT|E(CONN|PIPE|TIMEDOUT|HOST|NET|NOTFOUND|NOENT|AI_))/, 'unavailable'],
  // Every foreign key leads to an account, so a violation means that the account was deleted during the call.
  [/^23503$/, 'unknown_account'],
]

export function asCoded(error: unknown): NodbellError {
  if (error instanceof NodbellError) return error
  const cause = causeOf(error) ?? ''
  return new NodbellError(causes.find(([pattern]) => pattern.test(cause))?.[1] ?? 'internal')
}

export function jsonResponse(json: string, status = 200): Response {
  const headers = {
    'content-type': 'application/json',
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  }
  return new Response(json, { status, headers })
}

export function failureResponse({ code, message, facts }: NodbellError): Response {
  return jsonResponse(JSON.stringify({ error: { code, message, ...facts } } satisfies Failure), errors[code][0])
}
