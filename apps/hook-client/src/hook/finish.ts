import { type Body, cut, limits } from '#protocol'
import type { Occasion } from '../agents/agent.ts'
import { describe } from '../cli/problem.ts'
import { ask } from '../events/ask.ts'
import { sendNotice } from '../events/notify.ts'
import type { Ending } from '../events/queue.ts'
import { settle } from '../events/settle.ts'
import { log } from '../home/log.ts'
import { type Call, draftFor, presenceFor, tellAgent } from './call.ts'
import { conversationOf } from './conversation.ts'
import { ringNotice } from './notice.ts'
import { endings, isEnding, watch } from './watch.ts'

/** Rings with a turn's last message and, where the agent can be woken, waits for a reply until the conversation moves on. */
export async function finish(call: Call, { message, running, reply }: Occasion & { type: 'finished' }): Promise<void> {
  const { reach, origin } = call
  const { machine } = reach
  const conversation = conversationOf(call)
  const before = conversation.enter('idle')
  const supersedes = conversation.takeNeed()
  const durationMs =
    before?.phase === 'working' && before.at <= call.at ? Math.min(call.at - before.at, 2 ** 31 - 1) : undefined
  const body: Body = { subject: { kind: 'finished', message: cut(message, limits.bodyBytes / 2), durationMs, running } }
  if (!reply || !machine || !reach.config.replies)
    return ringNotice(call, draftFor(call, 'notice', 'normal', body), supersedes)

  const draft = draftFor(call, 'request', 'normal', body)
  const { signal, check } = watch(origin.pid, endings.gone, () => {
    if (conversation.since()) return endings.movedOn
    return Date.now() - call.at > limits.requestMs ? endings.expired : undefined
  })
  let isSent = false
  let ending: Ending
  try {
    const asking = { presence: presenceFor(call), supersedes, onSent: () => (isSent = true) }
    const answered = await ask(reach, draft, asking, signal)
    ending = check() ?? answered.ending
    if (ending === answered.ending && answered.decision.kind === 'reply') tellAgent(reply(answered.decision.text))
  } catch (reason) {
    if (!isEnding(reason)) log(describe(reason))
    ending = isEnding(reason) ? reason : endings.expired
  }

  // The offer to reply never reached the relay, but the news that the turn finished still holds.
  if (!isSent && ending !== endings.movedOn)
    await sendNotice(machine, { ...draft, request: false }, { patienceMs: 500 })
  else await settle(machine, draft.id, ending, isSent)
}
