import { hasCode, isTransient, sendReceipt } from '#protocol'
import type { Machine } from '../machine/machine.ts'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'
import { isTaken } from './chores.ts'
import { detach } from './detach.ts'
import type { Ending } from './endings.ts'
import { noResponse } from './notify.ts'
import { enqueue } from './queue.ts'
import { words } from './words.ts'

/** An agent acts on a decision only when the hook exits, so its receipt gets little time. */
const DELIVERED_MS = 150
/** Within the 1.5 seconds that an agent leaves between SIGTERM and SIGKILL. */
const OTHERWISE_MS = 800

/**
 * Tells the devices how an event ended. Never throws. A receipt that cannot be posted in time is queued, since the event
 * may have arrived unconfirmed. If a card is known to wait for it (`isSent`), a process stays to keep trying for a while.
 */
export async function settle(machine: Machine, event: string, receipt: Ending, isSent: boolean): Promise<void> {
  log(words.ended(event, [receipt.state, receipt.reason].filter(Boolean).join(', ')))
  try {
    await sendReceipt(
      machine,
      event,
      receipt,
      noResponse(receipt.state === 'delivered' ? DELIVERED_MS : OTHERWISE_MS),
    ).catch((error) => {
      if (!isTransient(error)) throw error
      enqueue(machine, { event, receipt }, isSent ? 'kept' : 'spare')
      if (isSent && !isTaken(machine, 'retrying')) detach(['--flush'], '')
    })
  } catch (error) {
    if (!hasCode(error, 'unknown_event', 'event_deleted')) log(describe(error))
  }
}
