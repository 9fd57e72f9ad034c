import { limits } from '../limits.ts'
import { api } from '../relay/api.ts'
import type { Connection } from '../relay/connection.ts'
import type { BatchItem } from '../relay/records.ts'
import type { Assertion } from '../roster/changes.ts'
import { headOf, type Roster } from '../roster/roster.ts'
import type { Self } from '../roster/self.ts'
import { sealAnswer } from './answer.ts'
import type { Decision } from './decision.ts'
import { type Incoming, type Outgoing, sealEvent } from './event.ts'
import { type Receipt, sealReceipt } from './receipt.ts'

/** Tells the relay when to ring. It has durations and not timestamps, so that the two clocks need not agree. */
export interface Timing {
  holdMs?: number
  expiresInMs?: number
}

/** An event as a link puts it in a batch. */
export async function eventItem(self: Self, roster: Roster, event: Outgoing, timing: Timing = {}): Promise<BatchItem> {
  const { id, request, urgency } = event.draft
  const { holdMs = 0, expiresInMs = limits.requestMs } = timing
  const routing = { id, request, urgency, thread: event.preview.thread, holdMs, expiresInMs }
  return { type: 'event', ...routing, ...(await sealEvent(self, roster, event)) }
}

export async function receiptItem(self: Self, roster: Roster, id: string, receipt: Receipt): Promise<BatchItem> {
  return { type: 'receipt', id, state: receipt.state, receipt: await sealReceipt(self, roster, id, receipt) }
}

export async function sendAnswer(
  device: Connection,
  event: Pick<Incoming, 'id' | 'machine' | 'preview'>,
  decision: Decision,
  assertion?: Assertion,
): Promise<void> {
  await device.atHead(async (roster) => {
    const answer = await sealAnswer(device.self, roster, event, decision, assertion)
    await device.call(api.putAnswer, { id: event.id, head: headOf(roster), answer })
  })
}
