import { signal } from '@preact/signals'
import type { Database } from '../device/database.ts'
import { save, saved } from './saved.ts'

/** A half-made answer. */
export interface AnswerDraft {
  /** The further option that is open. */
  mode?: 'edit' | 'reason' | 'rules' | undefined
  command?: string
  /** A reason, or comments on a plan. */
  text?: string
  /** Indexes of the rules that are ticked. */
  rules?: number[]
  /** By question or field: the indexes of the options that are picked, and what was typed. */
  picked?: Record<number, number[]>
  typed?: Record<number, string>
  /** An answer has left this device, and it is not yet known whether the relay took it. */
  unconfirmed?: boolean
}

export type DraftState = [draft: AnswerDraft, change: (changes: AnswerDraft) => void]

const PREFIX = 'draft '
const keyOf = (event: string): string => PREFIX + event
const read = (event: string): AnswerDraft => saved(keyOf(event)) ?? {}

export function draftOf(event: string): DraftState {
  return [read(event), (changes) => save(keyOf(event), { ...read(event), ...changes })]
}

export function eventsWithDrafts(): string[] {
  return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []))
}

export function dropDraft(event: string): void {
  save(keyOf(event), undefined)
}

/** Where a conversation's message box and its sent messages are kept. */
export const messageKey = (conversation: string): string => `message ${conversation}`
export const sentKey = (conversation: string): string => `sent ${conversation}`
export const attachmentsKey = (conversation: string): `attachments ${string}` => `attachments ${conversation}`

export function forgetMessages(database: Database, conversation: string): void {
  for (const key of [messageKey(conversation), sentKey(conversation)]) save(key, undefined)
  void database.delete('values', attachmentsKey(conversation))
}

/** The event in whose card a text box has the focus. */
export const typingIn = signal<string>()

/** Whether the event's card must stay on the screen, because it holds typed text or is being typed in. */
export function hasTyped(event: string): boolean {
  const { command, text, typed = {} } = read(event)
  return typingIn.value === event || [command, text, ...Object.values(typed)].some((part) => part?.trim())
}

export const toggled = (list: number[], item: number): number[] =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item]
