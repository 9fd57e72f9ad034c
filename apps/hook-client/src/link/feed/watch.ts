// One device's feed of one conversation: it gathers what changes, and sends that in numbered pieces.
import { cut, type FeedEntry, type FeedPiece, limits, pause, SECOND, type Usage } from '#protocol'
import { fitEntries, fitEntry } from './fitting.ts'
import { type Live, mergeUsage } from './live.ts'
import type { Growth, Transcript } from './transcript.ts'
import { followWriting } from './writing.ts'

export type Piece = Omit<FeedPiece, 'watch'>

export interface Watching {
  transcript: Transcript
  live: Live
  /** Resolves to whether the relay took it. It must not reject. */
  send(piece: Piece): Promise<boolean>
  /** Ends the watch, and so the signal. */
  end(): void
  signal: AbortSignal
}

/**
 * Changes are batched for this long, so that the pieces' sizes and timing do not reveal words. Long texts are batched
 * for longer.
 */
const GATHER_MS = 60
const STREAMING_CHARACTERS_PER_MS = 40
const PIECE_ENTRIES = 100
/** A device that is more entries behind than this starts again from the newest page. */
const MOST_BEHIND = 1000

/** Resolves once the newest page is on its way, to a function that sends a piece even if nothing has changed. */
export async function startWatch({ transcript, live, send, end, signal }: Watching): Promise<() => void> {
  const gathered = new Map<string, FeedEntry>()
  const writing = followWriting(wake)
  let usage: Usage = {}
  let sent = { streaming: '', usage: '{}' }
  let [seq, isSending, isDue] = [0, true, false]

  function gather(growth: Growth): void {
    usage = mergeUsage(usage, growth.usage)
    for (const entry of growth.entries) {
      if (entry.kind === 'text' && !entry.subagent) writing.store(entry.text)
      if (gathered.size <= MOST_BEHIND) gathered.set(entry.id, fitEntry(entry))
    }
    wake()
  }

  function onChange(): void {
    writing.stream(live.streaming)
    wake()
  }

  /** Returns the streaming text and the usage, each only if it has changed since it was last sent. */
  function news(): Pick<Piece, 'streaming' | 'usage'> {
    const [before, current] = [sent, mergeUsage(usage, live.usage)]
    sent = { streaming: writing.text(), usage: JSON.stringify(current) }
    return {
      streaming: sent.streaming === before.streaming ? undefined : cut(sent.streaming, limits.feedTextBytes),
      usage: sent.usage === before.usage ? undefined : current,
    }
  }

  const hasNews = (): boolean =>
    isDue ||
    gathered.size > 0 ||
    writing.text() !== sent.streaming ||
    JSON.stringify(mergeUsage(usage, live.usage)) !== sent.usage

  async function deliver(piece: Piece): Promise<void> {
    while (!signal.aborted && !(await send(piece))) await pause(SECOND, signal).catch(() => {})
  }

  async function keepSending(first?: Piece): Promise<void> {
    isSending = true
    if (first) await deliver(first)
    while (!signal.aborted && hasNews()) {
      await pause(GATHER_MS + Math.min(sent.streaming.length, limits.feedTextBytes) / STREAMING_CHARACTERS_PER_MS)
      if (gathered.size > MOST_BEHIND) {
        // A gap in the numbers makes the device start again.
        await deliver({ seq: seq + 1, entries: [] })
        return end()
      }
      const entries = [...gathered.values()].slice(0, PIECE_ENTRIES)
      for (const { id } of entries) gathered.delete(id)
      isDue = false
      await deliver({ seq: seq++, entries: fitEntries(entries), ...news() })
    }
    isSending = false
  }

  function wake(): void {
    if (!isSending) void keepSending()
  }

  live.addWatcher(signal)
  live.on('change', onChange)
  signal.addEventListener('abort', () => live.off('change', onChange))
  const newest = await transcript.follow(gather, signal)
  usage = mergeUsage(newest.usage ?? {}, usage)
  writing.stream(live.streaming)
  void keepSending({ seq: seq++, entries: fitEntries(newest.entries), before: newest.before, ...news() })
  return () => {
    isDue = true
    wake()
  }
}
