import type { JSX } from 'preact'
import { splitHidden } from '#protocol'
import { splitProse } from './prose.ts'

/** Past this many, hidden characters are still spelled out but no longer highlighted, which keeps the page quick. */
const MOST_MARKS = 1000

function marked(parts: string[]): JSX.Element {
  if (parts.length === 1 || parts.length > 2 * MOST_MARKS) return <>{parts.join('')}</>
  return <>{parts.map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}</>
}

/** Text from a machine, with every hidden character spelled out. */
export const Exact = ({ text }: { text: string }): JSX.Element => marked(splitHidden(text))

/** As `Exact`, for sentences. */
export const Prose = ({ text }: { text: string }): JSX.Element => marked(splitProse(text))
