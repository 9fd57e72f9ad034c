import type { ComponentChildren, JSX } from 'preact'
import { useState } from 'preact/hooks'
import { t } from '../language/language.ts'
import { Icon } from './icon.tsx'

interface PageProps {
  title: ComponentChildren
  back?: string
  tools?: ComponentChildren
  children: ComponentChildren
}

export function Page({ title, back = '#/', tools, children }: PageProps): JSX.Element {
  return (
    <div class="stack">
      <header class="page-head">
        <a class="round" href={back} aria-label={t.back}>
          <Icon name="back" />
        </a>
        <h1>{title}</h1>
        {tools}
      </header>
      {children}
    </div>
  )
}

/** The first items of a long list, and a button that brings more. */
export function usePaged<Item>(items: Item[], step: number): [Item[], JSX.Element | false] {
  const [count, setCount] = useState(step)
  const more = items.length > count && (
    <button type="button" class="quiet" onClick={() => setCount(count * 2)}>
      {t.showMore(items.length - count)}
    </button>
  )
  return [items.slice(0, count), more]
}
