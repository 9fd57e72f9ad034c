import { openRemote, type Preview, randomId, type Status } from '#protocol'
import type { Reply, StoredEvent } from '../device/database.ts'
import { conversationKey } from '../store/conversations.ts'
import { keepReply } from '../store/replies.ts'
import type { Context } from './context.ts'
import type { Note } from './notification.ts'
import { refresh } from './refresh.ts'
import { showUnsent } from './show.ts'
import { t } from './words.ts'

/** A notification cannot ask for a passkey. */
const takesReply = (status: Status): boolean => status.can.includes('say') && !status.passkey

/** The reply box for the end of an agent's turn. The status may not have arrived yet, so it is checked again at the reply. */
export function replyActions({ kind, request }: Preview, status: Status | undefined): Note['actions'] {
  if (request || !['finished', 'said', 'failed'].includes(kind) || (status && !takesReply(status))) return []
  const placeholder = status?.saysAs === 'note' ? t.reply.asNote : t.reply.message
  return [{ action: 'reply', type: 'text', title: t.reply.title, placeholder }]
}

/** Sends a notification's reply as a message. The text is stored first, and a notification says if it did not get through. */
export async function onReply(
  worker: ServiceWorkerGlobalScope,
  { device, settings }: Context,
  event: StoredEvent,
  text: string,
): Promise<void> {
  const { database } = device
  const conversation = conversationKey(event)
  const draft: Reply = { conversation, id: randomId(), text, at: Date.now(), after: event.preview.at, state: 'draft' }
  await keepReply(database, { ...draft, state: 'unconfirmed' })
  await refresh(worker, device).catch(() => {})

  let reply = draft
  const status = (await database.get('summaries', conversation))?.status
  if (status && takesReply(status)) {
    reply = await openRemote(device, event.machine, status.link)
      .instruct({ kind: 'say', text }, { conversation: status.conversation, id: draft.id })
      .then(
        (outcome) => ({ ...draft, state: outcome.state, reason: 'reason' in outcome ? outcome.reason : undefined }),
        () => draft,
      )
  }
  await keepReply(database, reply)
  if (reply.state === 'taken' || reply.state === 'queued') return
  const title = reply.state === 'unconfirmed' ? t.reply.unconfirmed : t.reply.notSent
  await showUnsent(worker, settings, event.id, { title, body: t.reply.kept, route: `#/conversation/${conversation}` })
}
