import type { ComponentChildren, JSX } from 'preact'
import { Exact, Prose } from '../ui/visible.tsx'
import { safeHref, splitLinks } from './links.ts'

/** Plain text as it was written, with its web addresses tappable. */
export function Text({ text, large }: { text: string | undefined; large?: boolean }): JSX.Element | null {
  if (!text) return null
  return (
    <p class={large ? 'text large' : 'text'}>
      {splitLinks(text).map((part, index) =>
        index % 2 ? <Link key={index} href={part} /> : <Prose key={index} text={part} />,
      )}
    </p>
  )
}

/** A link that always shows where it leads. One that is not safe to follow is only text. */
export function Link({ href, children }: { href: string; children?: ComponentChildren }): JSX.Element {
  const safe = safeHref(href)
  const target = <Exact text={href} />
  const label = children ?? target
  return (
    <>
      {safe ? (
        <a href={safe} target="_blank" rel="noopener noreferrer">
          {label}
        </a>
      ) : (
        label
      )}
      {children && <small class="target"> ({target})</small>}
    </>
  )
}
