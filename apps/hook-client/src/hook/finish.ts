import { type Body, cut, limits } from '#protocol'
import type { Occasion } from '../agents/agent.ts'
import { tellAgent } from '../agents/exchange.ts'
import { endingOf, endings } from '../events/endings.ts'
import { sendNotice } from '../events/notify.ts'
import { openEvent } from '../events/open-event.ts'
import { type Call, draftFor, expiry, presenceFor } from './call.ts'
import { conversationOf } from './conversation.ts'
import { ringNotice, takeNeed } from './notice.ts'
import { watch } from './watch.ts'

/** Rings with a turn's last message and, where the agent can be woken, waits for a reply until the conversation moves on. */
export async function finish(call: Call, { message, running, reply }: Occasion & { type: 'finished' }): Promise<void> {
  const { reach, origin } = call
  const { machine } = reach
  const conversation = conversationOf(call)
  const before = conversation.enter('idle')
  const supersedes = takeNeed(call)
  const durationMs =
    before?.phase === 'working' && before.at <= call.at ? Math.min(call.at - before.at, 2 ** 31 - 1) : undefined
  const body: Body = { subject: { kind: 'finished', message: cut(message, limits.bodyBytes / 2), durationMs, running } }
  if (!reply || !machine || !reach.config.replies)
    return ringNotice(call, draftFor(call, 'notice', 'normal', body), supersedes)

  const draft = draftFor(call, 'request', 'normal', body)
  const { signal, check } = watch(origin.pid, endings.gone, () =>
    conversation.since() ? endings.movedOn : expiry(call),
  )
  const event = openEvent(reach, draft, { presence: presenceFor(call), supersedes })
  const ending = await event.ask(signal).then(({ decision, ending }) => {
    const seen = check()
    if (!seen && decision.kind === 'reply') tellAgent(reply(decision.text))
    return seen ?? ending
  }, endingOf)

  if (event.isSent() || ending === endings.movedOn) return event.settle(ending)
  // The offer to reply never reached the relay, but the news that the turn finished still holds.
  await sendNotice(machine, { ...draft, request: false }, { patienceMs: 500, supersedes })
}
