// What the user writes to a conversation: the draft in its box, and the messages that have left the box.
import { signal } from '@preact/signals'
import type { FileRef, Outcome, Status } from '#protocol'
import type { Conversation } from './conversations.ts'
import { messageKey, sentKey } from './drafts.ts'
import { save, saved } from './saved.ts'

export interface Message {
  /** The id of its instruction. A link takes one id once, so sending it again under the same id is safe. */
  id: string
  text: string
  files?: FileRef[] | undefined
  /** When it was sent, by this device's clock. */
  at: number
  /** The time of the conversation's status when it was sent. Its prompt in the transcript cannot be older. */
  after: number
  state: 'sending' | 'unconfirmed' | 'queued' | 'taken' | 'refused'
  reason?: string | undefined
}

/** Messages that were taken are kept only as a record for conversations that have no feed. */
const MOST_TAKEN = 20

const sentTo = (conversation: string): Message[] => saved(sentKey(conversation)) ?? []

/** The messages that this page is still waiting to hear about, with what it has heard so far. */
const inFlight = signal<Record<string, 'sending' | 'queued' | undefined>>({})

export const messageDraft = (conversation: string): string => saved(messageKey(conversation)) ?? ''

export function setMessageDraft(conversation: string, text: string): void {
  save(messageKey(conversation), text || undefined)
}

/** Adds text after whatever the box holds. */
export function addToDraft(conversation: string, text: string): void {
  setMessageDraft(conversation, [messageDraft(conversation).trimEnd(), text].filter(Boolean).join('\n'))
}

export function keepMessage(conversation: string, message: Message): void {
  const all = [...new Map([...sentTo(conversation), message].map((one) => [one.id, one])).values()]
  const surplus = all.filter(({ state }) => state === 'taken').slice(0, -MOST_TAKEN)
  save(
    sentKey(conversation),
    all.filter((one) => !surplus.includes(one)),
  )
}

export function dropMessage(conversation: string, { id }: Pick<Message, 'id'>): void {
  const rest = sentTo(conversation).filter((one) => one.id !== id)
  save(sentKey(conversation), rest.length > 0 ? rest : undefined)
}

/**
 * The state of a message, from its receipts and from the conversation's status. `isReachable` is false once the
 * conversation has ended or its link is gone, and then a message that was queued may or may not have been taken.
 */
function withState(message: Message, status: Status | undefined, isReachable: boolean): Message {
  const told = status?.messages.find(({ id }) => id === message.id)
  if (message.state === 'taken' || message.state === 'refused') return message
  if (told && told.state !== 'queued') return { ...message, state: told.state, reason: told.reason }
  const state = told?.state ?? inFlight.value[message.id] ?? message.state
  return { ...message, state: state === 'queued' && !isReachable ? 'unconfirmed' : state }
}

export function messagesTo({ key, status, state }: Conversation): Message[] {
  const isReachable = state === 'working' || state === 'needs_you' || state === 'idle'
  return sentTo(key).map((message) => withState(message, status, isReachable))
}

/**
 * Sends a message, and records what becomes of it. It is stored as unconfirmed first, which is the truth if the page
 * closes meanwhile. Throws what `say` throws, which means that nothing was sent this time.
 */
export async function deliver(
  conversation: string,
  message: Message,
  say: (onQueued: () => void) => Promise<Outcome<unknown>>,
): Promise<void> {
  const mark = (state?: 'sending' | 'queued'): void => {
    inFlight.value = { ...inFlight.value, [message.id]: state }
  }
  mark('sending')
  try {
    keepMessage(conversation, { ...message, state: 'unconfirmed' })
    const outcome = await say(() => mark('queued'))
    const isOpen = sentTo(conversation).some(({ id, state }) => id === message.id && state === 'unconfirmed')
    const reason = outcome.state === 'refused' ? outcome.reason : undefined
    if (isOpen) keepMessage(conversation, { ...message, state: outcome.state, reason })
  } finally {
    mark()
  }
}
