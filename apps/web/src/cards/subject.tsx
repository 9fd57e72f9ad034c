import type { JSX } from 'preact'
import { lazy } from '../ui/lazy.tsx'
import { FillBar } from './answer-bar.tsx'
import { Fact } from './facts.tsx'
import { Lines } from './lines.tsx'
import type { SubjectProps } from './other-subjects.tsx'
import { Text } from './text.tsx'
import { t } from './words.ts'

const OtherSubject = lazy(async () => (await import('./other-subjects.tsx')).OtherSubject)

/** Resolves once a subject of this kind can be shown whole. Until then its card must not offer Allow. */
export async function loadView(kind: string): Promise<void> {
  if (kind !== 'command') await Promise.all([OtherSubject.load(), FillBar.load()])
}

export function SubjectView(props: SubjectProps): JSX.Element {
  const { subject } = props
  if (subject.kind !== 'command') return <OtherSubject {...props} />
  return (
    <>
      <Lines text={subject.command} isCommand />
      <div class="about">
        <Text text={subject.description} />
        <Fact icon="folder" label={t.card.directory} text={subject.directory} />
      </div>
    </>
  )
}
