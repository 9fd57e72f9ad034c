import { type ErrorCode, errors, type Failure, NodbellError } from '#protocol'
import { causeOf } from '../database/database.ts'

const DISK_FULL = /^(53100|ENOSPC|EDQUOT)$/
/** Postgres's classes for connections, resources, shutdowns and a read-only standby; then the driver's and the system's codes. */
const UNAVAILABLE = /^(08|28|3D|53|57|25006|25P03|CONNECT|E(CONN|PIPE|TIMEDOUT|HOST|NET|NOTFOUND|NOENT|AI_))/

export function asCoded(error: unknown): NodbellError {
  if (error instanceof NodbellError) return error
  const cause = causeOf(error) ?? ''
  const code: ErrorCode = DISK_FULL.test(cause) ? 'disk_full' : UNAVAILABLE.test(cause) ? 'unavailable' : 'internal'
  return new NodbellError(code)
}

export function jsonResponse(body: unknown, status = 200): Response {
  const headers = {
    'content-type': 'application/json',
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  }
  return new Response(JSON.stringify(body), { status, headers })
}

export function failureResponse({ code, message, facts }: NodbellError): Response {
  return jsonResponse({ error: { code, message, ...facts } } satisfies Failure, errors[code][0])
}
