import { existsSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import * as v from 'valibot'
import { limits } from '#protocol'
import { list, readText, replaceFile } from '../system/files.ts'
import { log } from '../system/log.ts'
import { stateDir } from '../system/paths.ts'
import { describe } from '../system/problem.ts'
import { isAlive } from '../system/signals.ts'
import type { Call } from './call.ts'

const Turn = v.object({ phase: v.picklist(['working', 'idle', 'ended']), at: v.number() })
/** The conversation's latest change of phase. */
export type Turn = v.InferOutput<typeof Turn>

/** What the hooks of one conversation tell each other, through files, since each is a process of its own. */
export interface Conversation {
  /** The change of phase that came after this hook started, if any. */
  since(): Turn | undefined
  /** Records a phase unless a later hook was quicker, and returns the one before. */
  enter(phase: Turn['phase']): Turn | undefined
  /** Notes that a notice needs the user, so that the conversation's next step closes it. */
  leaveNeed(): void
  takeNeed(): boolean
  /** Runs `work`, during which other hooks see that one of the conversation's prompts has rung, as this event. */
  whileRinging<T>(event: string, work: () => Promise<T>): Promise<T>
  isRinging(): boolean
  /** The events whose hooks were killed while they rang. Each is returned once. */
  takeAbandoned(): string[]
  /** Notes that this hook's prompt is the one showing. Returns a check for whether a later one has replaced it. */
  showPrompt(): () => boolean
}

export function conversationOf({ origin, at }: Call): Conversation {
  const all = join(stateDir(), 'conversations')
  const directory = join(all, origin.conversation.replace(/[^\w-]/g, '_').slice(-200))
  const [turnFile, needFile, ringing] = [join(directory, 'turn'), join(directory, 'need'), join(directory, 'ringing')]
  const read = (): Turn | undefined =>
    v.parse(v.fallback(v.optional(v.pipe(v.string(), v.parseJson(), Turn)), undefined), readText(turnFile))
  // A time far ahead is from before the clock was put back, and not from a later hook.
  const isLater = (time: number): boolean => time > at && time <= Date.now()

  return {
    since() {
      const turn = read()
      return turn && turn.at > at ? turn : undefined
    },
    enter(phase) {
      const before = read()
      if (!before) forgetOld(all)
      if (!before || !isLater(before.at)) leaveNote(turnFile, JSON.stringify({ phase, at } satisfies Turn))
      return before
    },
    leaveNeed: () => leaveNote(needFile, ''),
    takeNeed() {
      const exists = existsSync(needFile)
      if (exists) rmSync(needFile, { force: true })
      return exists
    },
    async whileRinging(event, work) {
      const mark = join(ringing, String(process.pid))
      leaveNote(mark, event)
      try {
        return await work()
      } finally {
        rmSync(mark, { force: true })
      }
    },
    isRinging: () => list(ringing).some((pid) => isAlive(Number(pid))),
    takeAbandoned: () =>
      list(ringing)
        .filter((pid) => /^\d+$/.test(pid) && !isAlive(Number(pid)))
        .flatMap((pid) => {
          const event = readText(join(ringing, pid))
          rmSync(join(ringing, pid), { force: true })
          return event || []
        }),
    showPrompt() {
      const file = join(directory, 'prompt')
      const isReplaced = (): boolean => isLater(Number(readText(file)))
      if (!isReplaced()) leaveNote(file, String(at))
      return isReplaced
    },
  }
}

/** On a full disk, a ring too many is better than none at all. */
function leaveNote(file: string, text: string): void {
  try {
    replaceFile(file, text)
  } catch (error) {
    log(describe(error))
  }
}

function forgetOld(all: string): void {
  for (const name of list(all)) {
    const changed = statSync(join(all, name), { throwIfNoEntry: false })?.mtimeMs ?? 0
    if (Date.now() - changed > 3 * limits.requestMs) rmSync(join(all, name), { recursive: true, force: true })
  }
}
