import type { Draft } from '#protocol'
import type { Occasion, Sighting } from '../agents/agent.ts'
import { type Ending, endingOf, endings } from '../events/endings.ts'
import { openEvent } from '../events/open-event.ts'
import { type Call, draftFor, expiry, presenceFor } from './call.ts'
import { conversationOf } from './conversation.ts'
import { watch } from './watch.ts'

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
  const ended = promptEnding(call, prompt)
  const { signal } = watch(call.origin.pid, endings.gone, () => ended() ?? expiry(call))
  const event = openEvent(call.reach, draft, { presence: presenceFor(call) })
  await conversationOf(call).whileRinging(draft.id, () =>
    event.ring(signal).catch((reason) => event.settle(endingOf(reason))),
  )
}
