import { type FeedEntry, MINUTE, type Preview } from '#protocol'
import type { Message } from '../store/messages.ts'

export interface Prompt {
  id: string
  at: number
  text: string
}

/** A prompt may be cut short, and may have the paths of its files added. */
const COMPARED = 100

/** Whether an event carries the words of this entry of the feed. */
export function repeats({ text, at }: Preview, entry: FeedEntry | undefined): boolean {
  if (!entry || entry.kind === 'tool' || Math.abs(at - (entry.at ?? 0)) > MINUTE) return false
  return !!text && text.trim().slice(0, COMPARED) === entry.text?.trim().slice(0, COMPARED)
}

/**
 * Finds the prompt that each message became, so that it is not shown twice. Returns the message's id by the prompt's.
 * Only messages that were taken are matched, because the same words in a prompt prove nothing about any other.
 */
export function echoesOf(messages: Message[], prompts: Prompt[]): Map<string, string> {
  const echoes = new Map<string, string>()
  for (const { id, text, after, state } of messages) {
    const start = text.trim().slice(0, COMPARED)
    const echo = prompts.find((prompt) => prompt.at >= after && !echoes.has(prompt.id) && prompt.text.includes(start))
    if (echo && state === 'taken') echoes.set(echo.id, id)
  }
  return echoes
}
