import { type Draft, limits } from '#protocol'
import type { Occasion, Sighting } from '../agents/agent.ts'
import { describe } from '../cli/problem.ts'
import { prepareRequest } from '../events/ask.ts'
import { publish } from '../events/phone.ts'
import { holdWhileTyping } from '../events/presence.ts'
import type { Ending } from '../events/queue.ts'
import { settle } from '../events/settle.ts'
import { aborted } from '../events/signals.ts'
import { log } from '../home/log.ts'
import { type Call, draftFor, presenceFor } from './call.ts'
import { conversationOf } from './conversation.ts'
import { endings, isEnding, watch } from './watch.ts'

type Visible = { look(prompt: 'showing' | 'hidden'): Sighting }

/** How a prompt has ended, if it has: by what the adapter sees, or because its turn is over. */
export function promptEnding(call: Call, prompt: Visible, isHidden = false): () => Ending | undefined {
  const conversation = conversationOf(call)
  return () => {
    const sighting = prompt.look(isHidden ? 'hidden' : 'showing')
    if (sighting === 'changed') return endings.changed
    // A subagent's prompt outlasts the turn that started the subagent.
    const isTurnOver =
      sighting === 'unknown' && !call.origin.subagent && (conversation.since()?.phase ?? 'working') !== 'working'
    return sighting === 'ended' || isTurnOver ? endings.terminal : undefined
  }
}

/** Rings for a prompt that no request has rung for. */
export async function ringForPrompt(call: Call, prompt: Occasion & { type: 'prompt' }): Promise<void> {
  const conversation = conversationOf(call)
  if ((!prompt.isNew && conversation.isRinging()) || prompt.look() === 'ended') return
  const isReplaced = prompt.isNew ? conversation.showPrompt() : () => false
  // A card that shows what is asked is a request, which is handed back as soon as it is sent.
  const kind = prompt.body.subject.kind === 'attention' ? 'notice' : 'request'
  const draft = { ...draftFor(call, kind, 'high', prompt.body), root: undefined }
  await ringUntilItEnds(call, { look: () => (isReplaced() ? 'ended' : prompt.look()) }, draft)
}

/** Carries on for a hook that stepped aside: the card says to answer in the terminal, and closes with the prompt. */
export async function watchHandedBack(call: Call, request: Occasion & { type: 'request' }, id: string): Promise<void> {
  await ringUntilItEnds(call, request, { ...draftFor(call, 'request', 'high', request.body), id, root: undefined })
}

async function ringUntilItEnds(call: Call, prompt: Visible, draft: Draft): Promise<void> {
  const { machine, desktop } = call.reach
  const presence = presenceFor(call)
  const ended = promptEnding(call, prompt)
  const { signal } = watch(
    call.origin.pid,
    endings.gone,
    () => ended() ?? (Date.now() - call.at > limits.requestMs ? endings.expired : undefined),
  )
  let isSent = false

  await conversationOf(call).whileRinging(draft.id, async () => {
    try {
      if (machine) {
        const waiting = {
          timing: () => ({ holdMs: presence.holdMs() }),
          patienceMs: Infinity,
          onSent: () => (isSent = true),
        }
        await publish(machine, await prepareRequest(machine.self, draft), waiting, signal)
        if (draft.request) await settle(machine, draft.id, endings.steppedAside, isSent)
      }
      await holdWhileTyping(machine, draft.id, presence, signal)
      await desktop?.notify(draft)
      if (machine) await aborted(signal)
    } catch (reason) {
      if (!isEnding(reason)) log(describe(reason))
      else if (machine) await settle(machine, draft.id, reason, isSent)
    }
  })
}
