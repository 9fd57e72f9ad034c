// The interface through which an adapter gives the link a conversation's transcript. It is the same for every agent.
import type { FeedEntry, FeedPage, ResultOf, Usage } from '#protocol'

export type Detail = ResultOf<'detail'>

/** What a transcript has gained. An entry whose id came before replaces that one. */
export interface Growth {
  entries: FeedEntry[]
  usage?: Usage | undefined
}

/**
 * Nothing is read until a device asks, and it must work after the conversation has ended too. Texts may be of any
 * length, since the link cuts them. A page should have about `PAGE_ENTRIES` entries.
 */
export interface Transcript {
  /** Resolves to the newest page, and from then on reports all that comes after it, until the signal ends it. */
  follow(onGrowth: (growth: Growth) => void, signal: AbortSignal): Promise<FeedPage & Growth>
  /** The newest page, or the one before the page that gave `before`. A device may send any string for that. */
  page(before?: string): Promise<FeedPage>
  /** The whole of a prompt or a text, or a tool call's input and result. Undefined if there is no such entry. */
  detail(entry: string): Promise<Detail | undefined>
}

export const PAGE_ENTRIES = 40
