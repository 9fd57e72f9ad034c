import type { ComponentChildren, JSX } from 'preact'
import { common } from '../language/words.ts'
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
        <a class="round" href={back} aria-label={common.back}>
          <Icon name="back" />
        </a>
        <h1>{title}</h1>
        {tools}
      </header>
      {children}
    </div>
  )
}
