import type { JSX, RefObject } from 'preact'
import type { UnsealedBody } from '#protocol'
import { Icon } from '../ui/icon.tsx'
import { t } from './words.ts'

const LONG_CHARACTERS = 4000

export function isLong(opened: UnsealedBody | undefined): boolean {
  return !!opened && (opened.known ? JSON.stringify(opened.body.subject) : opened.raw).length > LONG_CHARACTERS
}

/** Text is laid out only as it nears the screen, so the end keeps moving. It is held in view until the user takes over. */
function holdInView(end: HTMLElement): void {
  const observer = new ResizeObserver(() => end.scrollIntoView({ block: 'end' }))
  observer.observe(end.parentElement ?? end)
  const listening = new AbortController()
  function release(): void {
    observer.disconnect()
    listening.abort()
  }
  for (const type of ['pointerdown', 'wheel', 'keydown', 'hashchange'])
    addEventListener(type, release, { signal: listening.signal, passive: true })
  end.focus({ preventScroll: true })
}

export function SkipButton({ to }: { to: RefObject<HTMLElement | null> }): JSX.Element {
  return (
    <button type="button" class="quiet skip" onClick={() => to.current && holdInView(to.current)}>
      {t.card.skip}
      <Icon name="down" />
    </button>
  )
}
