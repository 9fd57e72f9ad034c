import type { Draft } from '#protocol'
import { notify, sendNotice } from '../events/notify.ts'
import { holdWhileTyping, nobody } from '../events/presence.ts'
import { settle } from '../events/settle.ts'
import { type Call, presenceFor } from './call.ts'
import { conversationOf } from './conversation.ts'
import { endings, isEnding, watch } from './watch.ts'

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
    if (!isEnding(reason)) throw reason
    if (reach.machine) await settle(reach.machine, draft.id, reason, sent !== undefined)
  }
}
