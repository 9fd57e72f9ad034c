import { useEffect } from 'preact/hooks'
import type { Conversation } from '../store/conversations.ts'
import { keepMessage, type Message, messagesTo } from '../store/messages.ts'

/** A status lists only the latest messages, so what it says of one is stored as soon as that is final. */
export function useMessages(conversation: Conversation): Message[] {
  const { key, status } = conversation
  const messages = messagesTo(conversation)
  useEffect(() => {
    for (const message of messages) {
      if (message.state === 'taken' || message.state === 'refused') keepMessage(key, message)
    }
  }, [status?.at])
  return messages
}
