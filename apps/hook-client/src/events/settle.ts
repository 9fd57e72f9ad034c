import { hasCode, isPassing, sendReceipt } from '#protocol'
import { describe } from '../cli/problem.ts'
import { log } from '../home/log.ts'
import type { Machine } from '../machine/machine.ts'
import { detach } from './detach.ts'
import { noResponse } from './notify.ts'
import { type Ending, enqueue } from './queue.ts'
import { words } from './words.ts'

/** An agent acts on a decision only when the hook exits, so its receipt gets little time. */
const DELIVERED_MS = 150
/** Within the 1.5 seconds that an agent leaves between SIGTERM and SIGKILL. */
const OTHERWISE_MS = 800

/**
 * Tells the devices how an event ended. Never throws. If a card is known to be waiting for the receipt (`isSent`) and it
 * cannot be posted in time, it is queued, and a process is left behind to keep trying for a while.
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
      if (!isPassing(error)) throw error
      if (!isSent) return
      enqueue(machine, { event, receipt })
      detach(['--flush'], '')
    })
  } catch (error) {
    if (!hasCode(error, 'unknown_event', 'event_deleted')) log(describe(error))
  }
}
