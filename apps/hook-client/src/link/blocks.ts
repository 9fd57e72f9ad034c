// Tracks the actions that an agent's own check (such as auto mode) has blocked, and a device's permission to run one
// once.
import { isDeepStrictEqual } from 'node:util'
import { type Body, bodyHash, MINUTE } from '#protocol'
import type { Action } from './agent.ts'
import { steadyNow } from './clock.ts'

/** How long the agent has to try an allowed action again. */
export const GRANT_MS = 2 * MINUTE
/** How many of a conversation's blocked actions can still be allowed. */
const LATEST = 10

export interface Block {
  /** The notice that showed it, and that notice's body. */
  event: string
  body: Body
  action: Action
}

/** Permissions are kept only in memory, so that nobody can grant one by writing a file. */
export interface Blocks {
  add(block: Block): void
  events(): string[]
  /**
   * Permits the action of that event, for a verified instruction. Resolves to undefined unless the action is still
   * waiting and `hash` is that of the body that was shown.
   */
  grant(event: string, hash: string): Promise<Block | undefined>
  /** Withdraws the permission, because the agent could not be asked to try again. */
  revoke(block: Block): void
  /** Whether exactly this action is permitted. If so, the permission is used up. */
  redeem(action: Action | undefined): boolean
}

export function createBlocks(onChange: () => void): Blocks {
  let waiting: Block[] = []
  let granted: { action: Action; until: number }[] = []
  return {
    add(block) {
      waiting = [...waiting.filter(({ event }) => event !== block.event), block].slice(-LATEST)
      onChange()
    },
    events: () => waiting.map(({ event }) => event),
    async grant(event, hash) {
      const block = waiting.find((each) => each.event === event)
      // Another device may allow it while the hash is computed.
      if (!block || (await bodyHash(block.body)) !== hash || !waiting.includes(block)) return undefined
      waiting = waiting.filter((each) => each !== block)
      granted.push({ action: block.action, until: steadyNow() + GRANT_MS })
      onChange()
      return block
    },
    revoke(block) {
      if (!granted.some(({ action }) => action === block.action)) return
      granted = granted.filter(({ action }) => action !== block.action)
      waiting.push(block)
      onChange()
    },
    redeem(action) {
      const current = granted.filter(({ until }) => steadyNow() <= until)
      const found = current.find((grant) => isDeepStrictEqual(grant.action, action))
      granted = current.filter((grant) => grant !== found)
      return found !== undefined
    },
  }
}
