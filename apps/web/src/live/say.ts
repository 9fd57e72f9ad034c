import { type FileRef, randomId } from '#protocol'
import type { Conversation } from '../store/conversations.ts'
import { deliver, dropMessage, type Message } from '../store/messages.ts'
import { instruct, type Target } from './instruct.ts'

export function newMessage({ status }: Conversation, text: string, files: FileRef[] = []): Message {
  const after = status?.at ?? 0
  return { id: randomId(), text, files: files.length > 0 ? files : undefined, at: Date.now(), after, state: 'sending' }
}

/** Sends a message, or sends it again. Throws only if nothing was sent this time. */
export function say({ key }: Conversation, target: Target, message: Message): Promise<void> {
  const { id, text, files } = message
  return deliver(key, message, (onQueued) => instruct(target, { kind: 'say', text, files }, { id, onQueued }))
}

/** As `say`, for a message that has never been sent. If it throws, the conversation keeps no record of the message. */
export function sayOnce(conversation: Conversation, target: Target, message: Message): Promise<void> {
  return say(conversation, target, message).catch((error) => {
    dropMessage(conversation.key, message)
    throw error
  })
}
