import { HOUR, SECOND } from '#protocol'
import type { Clock } from '../system/clock.ts'
import { describeFailure, type Log } from '../system/log.ts'

export interface Job {
  /** Schedules the job for this time, unless it is already scheduled for an earlier one. */
  set(at: number): void
  /** Resolves once a run in progress is over. */
  stop(): Promise<void>
}

const RETRY_MS = 2 * SECOND

/** Runs a job when it is due, never twice at once, and soon again when it fails. The job says when it is next due. */
export function createJob(
  name: string,
  { clock, log }: { clock: Clock; log: Log },
  work: () => Promise<number | undefined>,
): Job {
  let dueAt = Infinity
  let cancel: (() => void) | undefined
  let running: Promise<void> | undefined
  let stopped = false

  function arm(): void {
    cancel?.()
    if (stopped || running || dueAt === Infinity) return
    // A timer does not follow a clock that is set forward, so none is trusted for longer than an hour.
    cancel = clock.after(Math.min(Math.max(dueAt - clock.now(), 0), HOUR), () => {
      dueAt = Infinity
      running = run()
    })
  }

  async function run(): Promise<void> {
    const next = await work().catch((error: unknown) => {
      log('warn', 'job failed', { job: name, ...describeFailure(error) })
      return clock.now() + RETRY_MS
    })
    dueAt = Math.min(dueAt, next ?? Infinity)
    running = undefined
    arm()
  }

  return {
    set(at) {
      if (at >= dueAt) return
      dueAt = at
      arm()
    },
    async stop() {
      stopped = true
      cancel?.()
      await running
    },
  }
}
