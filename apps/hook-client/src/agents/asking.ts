// Putting an agent's question to the user under the machine's settings, whether a hook or a live channel brought it.
import { type Body, cut, type Decision, revealControls } from '#protocol'
import { restrictionOn } from '../link/abilities.ts'
import type { Question } from '../link/agent.ts'
import type { Conversation } from '../link/conversation.ts'
import type { Link } from '../link/link.ts'
import type { Caller } from '../link/requests.ts'
import { words } from './words.ts'

const WHY_BYTES = 2000

/** Resolves to what the agent is to be told, if anything, and to the question that this answers. */
export async function askUser<Q extends Question>(
  link: Link,
  conversation: Conversation,
  asked: Q,
  caller: Caller,
  attended: boolean | undefined,
): Promise<{ question: Q; decision?: Decision | undefined }> {
  link.listen()
  const prepared = (question: Q): Q => ({
    ...question,
    body: explained(link, conversation, question.body),
    again: async () => prepared((await question.again?.()) ?? question),
  })
  const terms = { attended, denyAfterMs: link.settings.config()['deny-after'] }
  const { told, question } = await conversation.ask(prepared(asked), caller, terms)
  if (told.type === 'decided') return { question, decision: forTerminal(told.decision) }
  return { question, decision: told.type === 'timed_out' ? { kind: 'deny', reason: words.timedOut } : undefined }
}

/** The agent shows a denial's reason in its terminal. */
function forTerminal(decision: Decision): Decision {
  return decision.kind === 'deny' && decision.reason
    ? { ...decision, reason: revealControls(decision.reason) }
    : decision
}

/** The agent's explanation comes from its transcript, so it is sent only if the machine allows the feed. */
export function explained({ settings }: Link, { state }: Conversation, { why, ...body }: Body): Body {
  const [said, task] = [why?.said, why?.task ?? state.lastPrompt].map((text) => text && cut(text, WHY_BYTES))
  return restrictionOn('feed', settings) || !(said || task) ? body : { ...body, why: { said, task } }
}
