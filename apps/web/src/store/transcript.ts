import type { FeedEntry, FeedPage, FeedPiece, Usage } from '#protocol'

/** The part of a conversation's feed that this page has seen. It is kept in memory only. */
export interface Transcript extends FeedPage {
  /** What the agent is writing now. */
  streaming: string
  usage: Usage
}

/** An entry with a known id is replaced in place, and any other is added at the end. */
function merged(earlier: FeedEntry[], later: FeedEntry[]): FeedEntry[] {
  return later.length === 0 ? earlier : [...new Map([...earlier, ...later].map((entry) => [entry.id, entry])).values()]
}

export function withPiece(known: Transcript | undefined, piece: FeedPiece): Transcript {
  const { seq, entries, before, streaming, usage } = piece
  if (known && seq > 0) {
    return {
      entries: merged(known.entries, entries),
      before: known.before,
      streaming: streaming ?? known.streaming,
      usage: usage ?? known.usage,
    }
  }
  // A watch that starts again keeps the pages that the user had scrolled back to, if they join up with its own.
  const joint = known?.entries.findIndex(({ id }) => id === entries[0]?.id) ?? -1
  const page =
    known && joint > 0 ? { entries: merged(known.entries.slice(0, joint), entries), before: known.before } : {}
  return { entries: merged([], entries), before, ...page, streaming: streaming ?? '', usage: usage ?? {} }
}

/** Adds the page that was asked for with `cursor`, unless the transcript has started again since. */
export function withPage(known: Transcript, cursor: string, page: FeedPage): Transcript {
  return known.before === cursor
    ? { ...known, entries: merged(page.entries, known.entries), before: page.before }
    : known
}

/** A time for each entry that never falls, so that sorting by time keeps the transcript's order. */
export function timesOf(entries: FeedEntry[]): number[] {
  let latest = entries.find(({ at }) => at !== undefined)?.at ?? 0
  return entries.map(({ at = 0 }) => {
    latest = Math.max(latest, at)
    return latest
  })
}
