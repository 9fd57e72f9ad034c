import { type FeedEntry, type Preview, SECOND } from '#protocol'

/** A call is made this long before its request at most. */
const BEFORE_MS = 3 * SECOND

/** Claude Code's tools, by the kind of request that they make. */
const TOOLS = new Map([
  ['command', ['Bash']],
  ['file', ['Edit', 'Write']],
  ['plan', ['ExitPlanMode']],
  ['questions', ['AskUserQuestion']],
])

const plain = (text: string): string => text.replaceAll(/\s+/g, ' ').trim()

/**
 * Finds the tool call of a request that names none. Claude Code sometimes writes a call to its transcript only after
 * its prompt has closed, so the machine could not tell its id. Only the very last call before the request can be it.
 */
export function findCall({ kind, text, at, context }: Preview, entries: FeedEntry[]): FeedEntry | undefined {
  const call = entries.findLast((entry) => entry.kind === 'tool' && !!entry.at && entry.at <= at)
  if (call?.kind !== 'tool' || (call.at ?? 0) < at - BEFORE_MS || !TOOLS.get(kind)?.includes(call.name))
    return undefined
  const { summary } = call
  // The feed has a dot in place of the project's directory.
  const isInProject = kind === 'file' && summary.startsWith('./')
  const fits = isInProject ? text.endsWith(`/${context.project}${summary.slice(1)}`) : plain(summary) === plain(text)
  return fits ? call : undefined
}
