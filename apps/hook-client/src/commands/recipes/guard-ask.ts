import type { Output } from '../../agents/agent.ts'
import { allowed, blocked, readCard, readScene } from '../../agents/claude/recipes.ts'
import { askAndSettle } from '../../events/ask.ts'
import { draftEvent } from '../../events/draft.ts'
import { loadReach } from '../../events/reach.ts'
import { describe } from '../../system/problem.ts'
import { ASK_MS } from './recipe.ts'
import { words } from './words.ts'

/** The agent is held up for as long as this waits for a relay that does not answer. */
const PATIENCE_MS = 10_000

/** Blocks, with this reason, on anything but the user's own allow. */
export async function askToRun(json: unknown, reason: string): Promise<Output> {
  try {
    const reach = await loadReach()
    const body = await readCard(json)
    const draft = draftEvent(reach, readScene(json).origin, 'request', 'high', { ...body, takes: ['reason'] })
    const decision = await askAndSettle(
      reach,
      draft,
      Math.min(reach.config['deny-after'] ?? ASK_MS, ASK_MS),
      PATIENCE_MS,
    )
    if (decision?.kind === 'allow') return allowed(words.userAllowed)
    return blocked(`${reason} ${decision?.kind === 'deny' ? words.userDenied(decision.reason) : words.nobodyAnswered}`)
  } catch (error) {
    return blocked(`${reason} ${words.couldNotAsk(describe(error))}`)
  }
}
