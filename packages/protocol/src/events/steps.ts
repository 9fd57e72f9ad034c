import { limits } from '../limits.ts'
import { api } from '../relay/api.ts'
import type { Connection } from '../relay/connection.ts'
import type { Assertion } from '../roster/changes.ts'
import { headOf, type Roster } from '../roster/roster.ts'
import { sealAnswer } from './answer.ts'
import type { Decision } from './decision.ts'
import { type Incoming, type Outgoing, sealEvent } from './event.ts'
import { type Receipt, sealReceipt } from './receipt.ts'

/** What the relay may know about when to ring. Durations and not times, so that no clock has to be right. */
export interface Timing {
  holdMs?: number
  expiresInMs?: number
  /** This event makes the thread's earlier notices moot. */
  supersedes?: boolean
}

/** One round trip, unless the roster has changed. Resolves to the roster that the event was sealed to. */
export function sendEvent(
  machine: Connection,
  event: Outgoing,
  timing: Timing = {},
  signal?: AbortSignal,
): Promise<Roster> {
  const { id, request, urgency } = event.draft
  const { holdMs = 0, expiresInMs = limits.requestMs, supersedes = false } = timing
  const routing = { id, request, urgency, thread: event.preview.thread, holdMs, expiresInMs, supersedes }
  return machine.atHead(async (roster) => {
    await machine.call(
      api.putEvent,
      { ...routing, head: headOf(roster), ...(await sealEvent(machine.self, roster, event)) },
      signal,
    )
    return roster
  }, signal)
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

export async function sendReceipt(
  machine: Connection,
  id: string,
  ending: Omit<Receipt, 'at'>,
  signal?: AbortSignal,
): Promise<void> {
  await machine.atHead(async (roster) => {
    const receipt = await sealReceipt(machine.self, roster, id, { ...ending, at: Date.now() })
    await machine.call(api.putReceipt, { id, head: headOf(roster), state: ending.state, receipt }, signal)
  }, signal)
}
