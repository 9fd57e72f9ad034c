import type { ComponentChildren, JSX } from 'preact'
import { common } from '../language/words.ts'
import { Icon } from './icon.tsx'
import { goBack } from './routes.ts'

interface PageProps {
  title: ComponentChildren
  /** Where Back leads if the app was opened at this screen. */
  back?: string
  tools?: ComponentChildren
  children: ComponentChildren
}

export function Page({ tools, children, ...head }: PageProps): JSX.Element {
  return (
    <div class="stack">
      <PageHead {...head}>{tools}</PageHead>
      {children}
    </div>
  )
}

/** Back, the title, and the screen's tools as its children. */
export function PageHead({ title, back = '#/', children }: Omit<PageProps, 'tools'>): JSX.Element {
  function onBack(event: Event): void {
    event.preventDefault()
    goBack(back)
  }
  return (
    <header class="page-head">
      <a class="round" href={back} aria-label={common.back} onClick={onBack}>
        <Icon name="back" />
      </a>
      <h1>{title}</h1>
      {children}
    </header>
  )
}
