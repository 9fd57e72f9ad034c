import type { ComponentChildren, JSX } from 'preact'
import { Icon, type IconName } from './icon.tsx'

interface TileProps {
  icon: IconName
  words: [title: string, text: string]
  /** Makes it a landmark. */
  label?: string
  children?: ComponentChildren
}

/** How things stand, and under that what to do next. */
export function Tile({ icon, words: [title, text], label, children }: TileProps): JSX.Element {
  return (
    <section class="panel tile" aria-label={label}>
      <span class="disc">
        <Icon name={icon} />
      </span>
      <p>
        <strong>{title}</strong>
        <small>{text}</small>
      </p>
      {children}
    </section>
  )
}
