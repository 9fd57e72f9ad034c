import type { Output } from '../../agents/agent.ts'
import { allowed, blocked, readCard, readScene } from '../../agents/claude/recipes.ts'
import { askUser, requireUser, scriptSource } from '../../link/scripts.ts'
import { readConfig } from '../../machine/config-file.ts'
import { log } from '../../system/log.ts'
import { describe } from '../../system/problem.ts'
import { ASK_MS } from './deadlines.ts'
import { words } from './words.ts'

/** The agent is held up for as long as this waits for a relay that does not answer. */
const PATIENCE_MS = 10_000

/** Asks the user, and blocks the command with this reason unless they allow it. */
export async function askToRun(json: unknown, reason: string): Promise<Output> {
  try {
    await requireUser()
    const { origin, subagent } = readScene(json)
    const source = await scriptSource(origin.conversation, origin.root)
    const decision = await askUser(
      { ...source, context: { ...source.context, agent: origin.agent, subagent } },
      { ...(await readCard(json)), takes: ['reason'] },
      { timeoutMs: Math.min(readConfig()['deny-after'] ?? ASK_MS, ASK_MS), patienceMs: PATIENCE_MS },
    )
    if (decision?.kind === 'allow') return allowed(words.userAllowed)
    return blocked(`${reason} ${decision?.kind === 'deny' ? words.userDenied(decision.reason) : words.nobodyAnswered}`)
  } catch (error) {
    // The cause goes only to the log. The model reads the result, and the cause may quote the relay or its certificate.
    log(describe(error))
    return blocked(`${reason} ${words.couldNotAsk}`)
  }
}
