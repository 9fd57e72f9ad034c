// The actions that an agent's own check has blocked, and the leave that a device gives one of them to run once.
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

/** They are kept in memory alone, so that no file can give leave. */
export interface Blocks {
  add(block: Block): void
  events(): string[]
  /** For a verified instruction. Resolves to undefined unless it names an action that waits, and the body that was shown. */
  grant(event: string, hash: string): Promise<Block | undefined>
  /** Takes the leave back, because the agent could not be asked to try again. */
  revoke(block: Block): void
  /** Whether exactly this action has leave to run, which it then no longer has. */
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
