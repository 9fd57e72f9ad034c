// Replies that were typed into a notification. The service worker has no localStorage, so they wait in the database
// until a page takes them over.
import { type Database, type Reply, update } from '../device/database.ts'

export async function keepReply(database: Database, reply: Reply): Promise<void> {
  await update(database, 'replies', (replies = []) => [...replies.filter(({ id }) => id !== reply.id), reply])
}

/** Hands each of the conversation's replies to `take`, and forgets it only if that does not throw. */
export async function takeReplies(
  database: Database,
  conversation: string,
  take: (reply: Reply) => void,
): Promise<void> {
  await update(database, 'replies', (replies = []) => {
    for (const reply of replies) if (reply.conversation === conversation) take(reply)
    return replies.filter((reply) => reply.conversation !== conversation)
  })
}
