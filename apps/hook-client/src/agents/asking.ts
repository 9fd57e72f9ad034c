// Putting an agent's question to the user under the machine's settings, whether a hook or a live channel brought it.
import { cut, type Decision, revealControls } from '#protocol'
import { restrictionOn } from '../link/abilities.ts'
import type { Prompt, Question } from '../link/agent.ts'
import type { Conversation } from '../link/conversation.ts'
import type { Link } from '../link/link.ts'
import type { Caller } from '../link/requests.ts'
import { words } from './words.ts'

const WHY_BYTES = 2000
const TASK_BYTES = 400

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
    ...explained(link, conversation, question),
    again: async () => prepared((await question.again?.()) ?? question),
  })
  const terms = { attended, denyAfterMs: link.settings.config()['deny-after'] }
  const { told, question } = await conversation.ask(prepared(asked), caller, terms)
  if (told.type === 'decided') return { question, decision: forTerminal(told.decision) }
  return { question, decision: told.type === 'timed_out' ? { kind: 'deny', reason: words.timedOut } : undefined }
}

/** Control characters in a denial's reason are escaped, because the agent shows it in its terminal. */
function forTerminal(decision: Decision): Decision {
  return decision.kind === 'deny' && decision.reason
    ? { ...decision, reason: revealControls(decision.reason) }
    : decision
}

/**
 * Adds why the agent asks, and names a subagent by its task. Both come from the transcript, so they are left out unless
 * the machine allows the feed. Every card with a `why` must pass through here.
 */
export function explained<P extends Pick<Prompt, 'body' | 'subagent'>>(
  link: Link,
  { state, controls }: Conversation,
  prompt: P,
): P {
  const { why, ...body } = prompt.body
  // Only a subagent has a task of its own.
  const unwritten = why && !body.entry && !why.task ? controls.said || undefined : undefined
  const [said, task] = [why?.said ?? unwritten, why?.task ?? state.lastPrompt].map(
    (text) => text && cut(text, WHY_BYTES),
  )
  if (restrictionOn('feed', link.settings) || !(said || task)) return { ...prompt, body }
  const subagent = prompt.subagent && why?.task ? cut(why.task, TASK_BYTES) : prompt.subagent
  return { ...prompt, subagent, body: { ...body, why: { said, task } } }
}
