import type { JSX } from 'preact'
import { lookUp } from '../language/language.ts'
import { Icon } from '../ui/icon.tsx'
import { Exact } from '../ui/visible.tsx'
import { t } from './words.ts'

export function Flags({ flags }: { flags: string[] }): JSX.Element | null {
  if (flags.length === 0) return null
  return (
    <ul class="flags" aria-label={t.card.warnings}>
      {flags.map((flag) => (
        <li key={flag}>
          <Icon name="warning" />
          <Exact text={lookUp(t.flags, flag) ?? flag} />
        </li>
      ))}
    </ul>
  )
}
