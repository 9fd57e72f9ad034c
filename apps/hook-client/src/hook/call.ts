import * as v from 'valibot'
import { type Body, type Draft, Id, limits, type Urgency } from '#protocol'
import type { Origin } from '../agents/agent.ts'
import { detach } from '../events/detach.ts'
import { draftEvent } from '../events/draft.ts'
import { type Ending, endings } from '../events/endings.ts'
import { type Presence, presenceAt } from '../events/presence.ts'
import type { Reach } from '../events/reach.ts'

/** What a hook that has to exit tells the process that carries on for it. */
export const Handover = v.object({ pid: v.number(), at: v.number(), request: v.optional(Id) })

/** One call of the hook. */
export interface Call {
  agent: string
  input: string
  /** When the agent started the hook. Hooks race, so this and not their arrival orders a conversation. */
  at: number
  origin: Origin
  reach: Reach
  /** The id of the request that the hook before this one handed back. */
  request: string | undefined
}

export function draftFor({ reach, origin, at }: Call, kind: 'request' | 'notice', urgency: Urgency, body: Body): Draft {
  return { ...draftEvent(reach, origin, kind, urgency, body), at }
}

export const presenceFor = ({ origin, reach }: Call): Presence =>
  presenceAt(origin.terminals ?? origin.pid, reach.config.typing)

/** No card stays open for longer than a request may wait. */
export const expiry = ({ at }: Call): Ending | undefined =>
  Date.now() - at > limits.requestMs ? endings.expired : undefined

export function handOver({ agent, input, at, origin }: Call, request?: string): void {
  const handover: v.InferOutput<typeof Handover> = { pid: origin.pid, at, request }
  detach(['--agent', agent, '--handover', JSON.stringify(handover)], input)
}
