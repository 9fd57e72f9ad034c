// The protocol between callers and the link. It is HTTP over the socket, so that curl and an agent's mod can use it
// too. A reply's first line is the time at which the call began, empty lines are heartbeats, and the last line is the
// result.
import * as v from 'valibot'
import { codedError, NodbellError, SECOND } from '#protocol'
import { describe, Problem } from '../system/problem.ts'

export const HEARTBEAT_MS = 200

/** A link that has said nothing for this long is taken to be hung. */
export const SILENCE_MS = 2 * SECOND

/** An error as it crosses the socket. A coded one is worded by the caller, in the caller's language. */
export const WireError = v.object({ message: v.string(), code: v.optional(v.string()), detail: v.optional(v.string()) })
export type WireError = v.InferOutput<typeof WireError>

export function toWire(error: unknown): WireError {
  if (!(error instanceof NodbellError)) return { message: describe(error) }
  const { code, facts } = error
  return { message: describe(error), code, detail: facts.isRelaysWord ? undefined : facts.detail }
}

export function fromWire({ message, code, detail }: WireError): Error {
  return code ? codedError(code, { detail }) : new Problem(message)
}
