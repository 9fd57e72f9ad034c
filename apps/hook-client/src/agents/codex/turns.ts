// Follows the main agent's turns in the transcript. No hook reports a turn that fails, or that another hook continues.
import * as v from 'valibot'
import { KiB, SECOND } from '#protocol'
import type { Origin } from '../../link/agent.ts'
import type { Conversation } from '../../link/conversation.ts'
import type { Activity, Report } from '../../link/core/conversation.ts'
import { followRows } from '../transcript.ts'

const Window = v.nullish(v.object({ used_percent: v.number(), resets_at: v.nullish(v.number()) }))
const RateLimits = v.object({ primary: Window, secondary: Window })
type RateLimits = v.InferOutput<typeof RateLimits>

const Row = v.object({
  payload: v.object({
    type: v.picklist(['task_started', 'task_complete', 'turn_aborted', 'token_count']),
    error: v.nullish(v.object({ message: v.string(), codex_error_info: v.optional(v.unknown()) })),
    rate_limits: v.nullish(RateLimits),
  }),
})
type Row = v.InferOutput<typeof Row>

/** Maps the error names and HTTP statuses in Codex's failures to the app's failure reasons. */
const REASONS = Object.entries({
  rate_limit: /usage_?limit|rate_?limit|\b429\b/i,
  overloaded: /overloaded|\b5(03|29)\b/i,
  authentication_failed: /unauthorized|\b40[13]\b/i,
  billing_error: /spend_?limit/i,
  invalid_request: /bad_?request|context_?window|model_?not_?found/i,
  server_error: /internal_?server|\b5\d\d\b/i,
})

const LOOK_BACK_BYTES = 256 * KiB

export interface Turns {
  /** Reads what the transcript has gained, and reports a turn that has failed. */
  look(): Activity
  /** Reports a failure that the server told of. `info` is Codex's account of its kind. */
  fail(message: string, info: unknown): void
}

type Failure = Omit<Report & { type: 'failed' }, 'type'>

/** What the transcript has told so far. `failure` is set when the rows just read end on one. */
interface Reading {
  activity: Activity
  limits?: RateLimits | null | undefined
  failure?: Failure | undefined
}

export function followTurns(conversation: Conversation): Turns {
  let followed: { path: string | undefined; rows(): Row[] } | undefined
  let reading: Reading = { activity: 'unknown' }

  /** Both the transcript and the server report a failure. The first report ends the turn, so the second is ignored. */
  function report(failure: Failure | undefined): void {
    if (failure && conversation.state.phase === 'working') conversation.report({ type: 'failed', ...failure })
  }

  function look(): Activity {
    const path = conversation.origin.transcript
    if (!followed || followed.path !== path) followed = { path, rows: followRows(Row, path, LOOK_BACK_BYTES) }
    reading = readOn(reading, followed.rows())
    report(reading.failure)
    return reading.activity
  }

  return {
    look,
    fail(message, info) {
      look()
      report(failureOf(message, info, reading.limits))
    },
  }
}

/** The failure that a run ended on, if it did. */
export function finalError({ transcript }: Origin): Failure | undefined {
  return readOn({ activity: 'unknown' }, followRows(Row, transcript, LOOK_BACK_BYTES)()).failure
}

function readOn(before: Reading, rows: Row[]): Reading {
  const limits = rows.findLast(({ payload }) => payload.rate_limits)?.payload.rate_limits ?? before.limits
  const last = rows.findLast(({ payload }) => payload.type !== 'token_count')?.payload
  if (!last) return { activity: before.activity, limits }
  const error = last.type === 'task_complete' ? last.error : undefined
  return {
    activity: last.type === 'task_started' ? 'busy' : 'idle',
    limits,
    failure: error ? failureOf(error.message, error.codex_error_info, limits) : undefined,
  }
}

function failureOf(message: string, info: unknown, limits: Reading['limits']): Failure {
  const [reason = 'unknown'] = REASONS.find(([, pattern]) => pattern.test(JSON.stringify(info ?? ''))) ?? []
  const spent = [limits?.primary, limits?.secondary].filter((window) => window && window.used_percent >= 100)
  const resetsAt = Math.round(Math.max(0, ...spent.map((window) => window?.resets_at ?? 0)) * SECOND)
  return { reason, message, resetsAt: reason === 'rate_limit' && resetsAt > Date.now() ? resetsAt : undefined }
}
