import { type Context, type ConversationState, cut, isLive, type Roster } from '#protocol'
import type { Cursor, StoredEvent, Summary } from '../device/database.ts'
import type { Place } from './queries.ts'
import { timeOf } from './stored-event.ts'

/** A conversation as the screens show it. */
export interface Conversation extends Summary {
  /** It is `unknown` whenever the machine's last word may be out of date. */
  state: ConversationState | 'unknown'
  /** When it came into that state, or else when it was last heard from. */
  since: number
  title: string | undefined
  context: Context
  /** The first thing in it that needs the user. */
  waiting: StoredEvent | undefined
  /** It holds what a script has sent, and has no agent. */
  isScript: boolean
}

/** What is known besides a conversation's own summary. */
export interface Surroundings {
  roster: Roster
  waiting: StoredEvent[]
  /** The links that are online. It is empty while the relay is out of reach. */
  links: Cursor['links']
}

const LINE_BYTES = 240
const scriptKinds = ['message', 'confirm', 'questions']

export const placeOf = ({ machine, preview }: StoredEvent): Place => ({ machine, thread: preview.thread })

/** It names the machine too, so that no machine can write into another's conversation. */
export const keyOf = ({ machine, thread }: Place): string => `${machine}.${thread}`
export const conversationKey = (event: StoredEvent): string => keyOf(placeOf(event))

export const isFromScript = ({ kind, context }: { kind: string; context: Context }): boolean =>
  !context.agent && scriptKinds.includes(kind)

/** The part of a summary that comes from a conversation's first and last few events. */
export function summarize(
  first: StoredEvent[],
  last: StoredEvent[],
): Pick<Summary, 'firstPrompt' | 'latest' | 'isUnread'> {
  const prompt = first.find(({ preview }) => preview.kind === 'working' && preview.text)?.preview.text
  const newest = last.at(-1)
  const lastWord = last.findLast(({ preview }) => preview.kind !== 'ended')
  return {
    firstPrompt: prompt && cut(prompt, LINE_BYTES),
    latest: newest && {
      kind: newest.preview.kind,
      title: newest.preview.title,
      text: cut(newest.preview.text, LINE_BYTES),
      context: newest.preview.context,
      at: timeOf(newest),
    },
    isUnread: lastWord?.preview.urgency === 'normal' && !lastWord.seen,
  }
}

/** Those that need the user come first, then the live ones, then the rest. Within each, the most recent is first. */
export function conversationsOf(summaries: Iterable<Summary>, surroundings: Surroundings): Conversation[] {
  const firstWaiting = new Map(surroundings.waiting.toReversed().map((event) => [conversationKey(event), event]))
  const conversations = [...summaries].flatMap((summary): Conversation[] => {
    const { key, status, latest, firstPrompt } = summary
    const context = status?.context ?? latest?.context
    if (!context) return []
    const waiting = firstWaiting.get(key)
    const state = stateOf(summary, waiting, surroundings)
    const lastHeard = Math.max(status?.at ?? 0, latest?.at ?? 0)
    const since = state === status?.state ? status.since : waiting ? timeOf(waiting) : lastHeard
    const isScript = !status && !!latest && isFromScript(latest)
    return [{ ...summary, state, since, title: status?.title ?? firstPrompt, context, waiting, isScript }]
  })
  return conversations.sort((a, b) => rankOf(a) - rankOf(b) || b.since - a.since)
}

function stateOf(
  { machine, status, latest }: Summary,
  waiting: StoredEvent | undefined,
  { roster, links }: Surroundings,
): Conversation['state'] {
  if (waiting?.reachable && (waiting.preview.request || !status)) return 'needs_you'
  if (!status) return latest?.kind === 'ended' || latest?.kind === 'lost' ? latest.kind : 'unknown'
  if (!isLive(status.state)) return status.state
  const isOnline = links.some((link) => link.id === status.link && link.machine === machine)
  return isOnline && !Object.hasOwn(roster.removed, machine) ? status.state : 'unknown'
}

function rankOf({ state, status, isUnread }: Conversation): number {
  if (state === 'needs_you') return 0
  if (state === 'working' || state === 'idle' || (state === 'lost' && isUnread)) return 1
  return status && isLive(status.state) ? 2 : 3
}
