import * as v from 'valibot'
import { ConversationState, isLive } from '#protocol'
import { version } from '../../../../package.json'
import type { Link } from './link.ts'

const text = v.optional(v.string())

/** What `nodbell status` shows of a running link. */
export const Summary = v.object({
  version: v.string(),
  pid: v.number(),
  conversations: v.array(v.object({ state: ConversationState, agent: v.string(), root: v.string(), title: text })),
})
export type Summary = v.InferOutput<typeof Summary>

export function summaryOf({ conversations }: Link): Summary {
  return {
    version,
    pid: process.pid,
    conversations: conversations
      .all()
      .filter(({ state }) => isLive(state.phase))
      .map(({ origin: { agent, root }, status }) => ({ state: status().state, agent, root, title: status().title })),
  }
}
