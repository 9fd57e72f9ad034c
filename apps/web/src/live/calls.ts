import { type FeedEntry, type Preview, SECOND } from '#protocol'

/** A call is written this long before its request at most. */
const BEFORE_MS = 10 * SECOND

const plain = (text: string): string => text.replaceAll(/\s+/g, ' ').trim()

/**
 * Finds the tool call of a request that names none. Claude Code sometimes writes a call to its transcript only after
 * its prompt has closed, so the machine could not tell its id.
 */
export function findCall(
  { kind, text, at }: Pick<Preview, 'kind' | 'text' | 'at'>,
  entries: FeedEntry[],
): string | undefined {
  const fitting = entries.filter((entry) => {
    if (entry.kind !== 'tool' || !entry.at || entry.at > at || entry.at < at - BEFORE_MS) return false
    const { summary } = entry
    // The feed has a dot in place of the project's directory.
    if (kind === 'file' && summary.startsWith('./')) return text.endsWith(summary.slice(1))
    return plain(summary) === plain(text)
  })
  return fitting.at(-1)?.id
}
