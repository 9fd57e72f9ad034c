// Shortens paths in the feed. Its lines are narrow, and would otherwise show only the project's directory.
import type { FeedEntry } from '#protocol'
import type { Transcript } from './transcript.ts'

/** A tool call's line that begins with the project's directory begins with a dot instead. Its detail stays exact. */
export function withShortPaths(transcript: Transcript, root: string): Transcript {
  const shorten = (entry: FeedEntry): FeedEntry =>
    entry.kind === 'tool' && root && entry.summary.startsWith(`${root}/`)
      ? { ...entry, summary: `.${entry.summary.slice(root.length)}` }
      : entry
  const inAll = <Part extends { entries: FeedEntry[] }>(part: Part): Part => ({
    ...part,
    entries: part.entries.map(shorten),
  })
  return {
    follow: (onGrowth, signal) => transcript.follow((growth) => onGrowth(inAll(growth)), signal).then(inAll),
    page: (before) => transcript.page(before).then(inAll),
    detail: (entry) => transcript.detail(entry),
  }
}
