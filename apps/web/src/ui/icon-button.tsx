import type { JSX } from 'preact'
import { Icon, type IconName } from './icon.tsx'

interface IconButtonProps {
  icon: IconName
  /** Its tooltip, and its name for assistive technology. */
  label: string
  isPressed?: boolean
  onClick(): void
}

export function IconButton({ icon, label, isPressed, onClick }: IconButtonProps): JSX.Element {
  return (
    <button type="button" class="round" aria-label={label} title={label} aria-pressed={isPressed} onClick={onClick}>
      <Icon name={icon} />
    </button>
  )
}
