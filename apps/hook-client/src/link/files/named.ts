// Whether the agent has named a path. What the user or a tool's result says does not count.
import type { FeedEntry } from '#protocol'
import type { Conversation } from '../conversation.ts'

/** Whether the text has the path as a whole, and not only as a part of a longer one. */
export function mentions(text: string, path: string): boolean {
  for (let at = text.indexOf(path); path && at >= 0; at = text.indexOf(path, at + 1)) {
    const [before, after] = [text.charAt(at - 1), text.slice(at + path.length, at + path.length + 2)]
    if (!/[\w/.~-]/.test(before) && !/^([\w/-]|\.\w)/.test(after)) return true
  }
  return false
}

/** Looks back through the transcript until the signal ends it. */
export async function hasNamed({ state, controls }: Conversation, path: string, signal: AbortSignal): Promise<boolean> {
  if (mentions(state.lastSaid ?? '', path)) return true
  const names = (entry: FeedEntry): boolean =>
    entry.kind === 'tool' ? entry.summary === path : entry.kind === 'text' && mentions(entry.text, path)
  const transcript = await controls.transcript?.()
  for (let page = await transcript?.page(); page; page = await transcript?.page(page.before)) {
    if (page.entries.some(names)) return true
    if (page.before === undefined || signal.aborted) break
  }
  return false
}
