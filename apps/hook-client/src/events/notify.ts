import { type Draft, isTransient, NodbellError, prepareEvent, sendEvent, type Timing } from '#protocol'
import type { Machine } from '../machine/machine.ts'
import { log } from '../system/log.ts'
import { describe, Problem } from '../system/problem.ts'
import { after } from '../system/signals.ts'
import { takeChore } from './chores.ts'
import { enqueueNotice, flush, queuedFiles } from './queue.ts'
import { notPaired, type Reach } from './reach.ts'
import { words } from './words.ts'

/** With Node's start and exit, a hook stays within three seconds. */
const SEND_MS = 2500

export interface Sending extends Timing {
  /** How long the relay gets before the notice is queued. */
  patienceMs?: number
}

export type Sent = { status: 'accepted' } | { status: 'queued'; cause: unknown } | { status: 'desktop' }

/** Shows a notice on the desktop and sends it. `desktop` means that the machine is not paired, and it was only shown there. */
export async function notify({ machine, desktop }: Reach, draft: Draft, sending: Sending = {}): Promise<Sent> {
  const showing = draft.urgency !== 'none' && desktop?.notify(draft, machine ? undefined : sending.patienceMs)
  const [sent, shown] = await Promise.all([machine && sendNotice(machine, draft, sending), showing])
  if (!sent && !shown) throw shown === false && draft.urgency !== 'none' ? new Problem(words.notShown) : notPaired()
  return sent ?? { status: 'desktop' }
}

/** Sends a notice, and then whatever was queued. One that the relay cannot take for now is queued; a refusal throws. */
export async function sendNotice(
  machine: Machine,
  draft: Draft,
  { patienceMs = SEND_MS, ...timing }: Sending = {},
): Promise<Sent> {
  const signal = noResponse(patienceMs)
  try {
    await sendEvent(machine, await prepareEvent(machine.self, draft), timing, signal)
  } catch (cause) {
    if (!isTransient(cause)) throw cause
    enqueueNotice(machine, draft)
    log(words.queued(describe(cause)))
    return { status: 'queued', cause }
  }
  await flushQuietly(machine, signal)
  return { status: 'accepted' }
}

/** What does not go through stays in the queue for the next run. */
export async function flushQuietly(machine: Machine, signal: AbortSignal): Promise<void> {
  if (queuedFiles(machine).length === 0) return
  await takeChore(machine, 'sending', () => flush(machine, signal)).catch(
    (error) => signal.aborted || log(describe(error)),
  )
}

/** Ends a call as `unreachable` after a time. */
export function noResponse(ms: number): AbortSignal {
  return after(ms, new NodbellError('unreachable', { detail: words.noResponse(ms / 1000) }))
}
