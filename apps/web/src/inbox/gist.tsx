import type { JSX } from 'preact'
import { names } from '../cards/kind-words.ts'
import { lookUp } from '../language/language.ts'
import { withoutMarks } from '../ui/prose.ts'
import { Exact, Prose } from '../ui/visible.tsx'

/** A path from its last folder on. The start of a whole path would fill the line, and is the same for every file. */
const endOf = (path: string): string => path.replace(/^\/[^,]+(?=\/[^/,]+\/[^/,]+)/, '…')

/** What an event says, in one line. A command or a path has every hidden character spelled out. */
export function Gist({
  of: { kind, title, text },
}: {
  of: { kind: string; title?: string | undefined; text: string }
}): JSX.Element {
  const heading = kind === 'failed' ? (lookUp(names.failures, title) ?? title) : title
  const words = [heading, kind === 'file' ? endOf(text) : withoutMarks(kind, text)].filter(Boolean).join(' · ')
  if (kind !== 'command' && kind !== 'file') return <Prose text={words || (lookUp(names.kinds, kind) ?? '')} />
  return (
    <code>
      <Exact text={words} />
    </code>
  )
}
