import type { Draft } from '#protocol'
import { endingOf, endings } from '../events/endings.ts'
import { notify, sendNotice } from '../events/notify.ts'
import { holdWhileTyping, nobody } from '../events/presence.ts'
import { silenceQueued } from '../events/queue.ts'
import { settle } from '../events/settle.ts'
import { type Call, presenceFor } from './call.ts'
import { conversationOf } from './conversation.ts'
import { watch } from './watch.ts'

/** Rings at once; or, while the user types, when they have gone, and not at all if their next prompt comes first. */
export async function ringNotice(call: Call, draft: Draft, supersedes = false): Promise<void> {
  const { reach, origin } = call
  const conversation = conversationOf(call)
  const presence = origin.attended === false ? nobody : presenceFor(call)
  if (draft.urgency === 'high') conversation.leaveNeed()
  if (presence.holdMs() === 0) return void (await notify(reach, draft, { supersedes }))

  const sent = reach.machine && (await sendNotice(reach.machine, draft, { holdMs: presence.holdMs(), supersedes }))
  const { signal } = watch(origin.pid, endings.gone, () =>
    (conversation.since()?.phase ?? 'idle') === 'idle' ? undefined : endings.movedOn,
  )
  try {
    await holdWhileTyping(reach.machine, draft.id, presence, signal)
    await reach.desktop?.notify(draft)
  } catch (reason) {
    if (!reach.machine) return
    silenceQueued(reach.machine, ({ id }) => id === draft.id)
    await settle(reach.machine, draft.id, endingOf(reason), sent?.status === 'accepted')
  }
}

/** Whether a notice that needed the user is open, so that the conversation's next event must supersede it. */
export function takeNeed(call: Call): boolean {
  const { reach, origin } = call
  const isOpen = conversationOf(call).takeNeed()
  // One that is still in the queue would reach the relay after the event that closes it.
  if (isOpen && reach.machine)
    silenceQueued(
      reach.machine,
      ({ conversation, urgency }) => conversation === origin.conversation && urgency === 'high',
    )
  return isOpen
}
