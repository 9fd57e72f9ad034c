// Truncates transcript entries so that they fit into one report.
import { cut, type FeedEntry, KiB, limits } from '#protocol'
import type { Detail } from './transcript.ts'

const LINE_BYTES = 300
const ENTRIES_BYTES = limits.envelopeBytes / 2

/** A tool call becomes one line. A text that was cut says so, and a `detail` order fetches more of it. */
export function fitEntry(entry: FeedEntry, textBytes: number = limits.feedTextBytes): FeedEntry {
  const line = (text: string): string =>
    cut(
      text
        .slice(0, 4 * KiB)
        .replace(/\s+/g, ' ')
        .trim(),
      LINE_BYTES,
    )
  const subagent = entry.subagent && line(entry.subagent)
  if (entry.kind === 'tool') return { ...entry, subagent, name: line(entry.name), summary: line(entry.summary) }
  if (entry.kind === 'note')
    return { ...entry, subagent, text: entry.text && cut(entry.text, Math.min(textBytes, KiB)) }
  const text = cut(entry.text, textBytes)
  return { ...entry, subagent, text, cut: entry.cut || text !== entry.text || undefined }
}

/** Where many long texts come together, each gets less room. */
export function fitEntries(entries: FeedEntry[], textBytes: number = limits.feedTextBytes): FeedEntry[] {
  const fitted = entries.map((entry) => fitEntry(entry, textBytes))
  const fits = textBytes < LINE_BYTES || Buffer.byteLength(JSON.stringify(fitted)) <= ENTRIES_BYTES
  return fits ? fitted : fitEntries(fitted, textBytes / 4)
}

export function fitDetail(detail: Detail): Detail {
  const input = cut(detail.input, limits.feedDetailBytes)
  const result = detail.result && cut(detail.result, limits.feedDetailBytes)
  return { input, result, cut: detail.cut || input !== detail.input || result !== detail.result || undefined }
}
