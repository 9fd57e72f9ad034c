import type { ComponentChildren, JSX } from 'preact'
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
