// The instructions that show a project's changes and files. Their code is loaded when a device first asks.
import { SECOND } from '#protocol'
import { takeTurns } from '../../system/turns.ts'
import type { Conversation } from '../conversation.ts'
import { type Errand, type Handlers, Refusal } from '../instructions/handlers.ts'
import type { Services } from '../services.ts'

/** A device waits ten seconds for a receipt, and should have a refusal before that. */
const PATIENCE_MS = 8 * SECOND
const MOST_WAITING = 16

export function fileHandlers({ settings }: Services): Handlers<'changes' | 'diff' | 'file'> {
  /** One at a time, so that the link's memory has a bound. The settings are checked again when an order's turn comes. */
  function queue() {
    const turns = takeTurns(MOST_WAITING, () => new Refusal('too_many'))
    return async <T>(
      errand: Errand,
      work: (conversation: Conversation, signal: AbortSignal) => Promise<T>,
    ): Promise<T> => {
      errand.conversation('files')
      return turns(() => work(errand.conversation('files'), AbortSignal.timeout(PATIENCE_MS)))
    }
  }
  const [comparing, sending] = [queue(), queue()]
  return {
    changes: (_, errand) =>
      comparing(errand, async (conversation, signal) =>
        (await import('./changes.ts')).listChanges(conversation, signal),
      ),
    diff: ({ path }, errand) =>
      comparing(errand, async (conversation, signal) =>
        (await import('./changes.ts')).readDiff(conversation, path, signal),
      ),
    file: ({ path }, errand) =>
      sending(errand, async (conversation, signal) => {
        const { sendFile } = await import('./sending.ts')
        return { file: await sendFile(await settings.machine(), conversation, path, signal) }
      }),
  }
}
