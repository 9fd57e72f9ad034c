import type { JSX } from 'preact'
import type { Decision, Subject, SubjectOf } from '#protocol'
import { lookUp } from '../language/language.ts'
import { moment } from '../language/time.ts'
import type { DraftState } from '../store/drafts.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Exact, Prose } from '../ui/visible.tsx'
import { Arguments } from './arguments.tsx'
import { Fact } from './facts.tsx'
import { Inputs } from './inputs.tsx'
import { names } from './kind-words.ts'
import { Lines } from './lines.tsx'
import { MarkdownWithSource as Markdown } from './markdown.tsx'
import { Stat } from './stat.tsx'
import { Link, Text } from './text.tsx'
import { t } from './words.ts'

export interface SubjectProps {
  subject: Subject
  event: StoredEvent
  /** Absent once the request can no longer be answered. */
  draft: DraftState | undefined
  /** The answer that stands. */
  given: Decision | undefined
}

/** Every kind of subject but a command, which the first load draws by itself. */
export function OtherSubject({ subject, event, draft, given }: SubjectProps): JSX.Element | null {
  switch (subject.kind) {
    case 'file':
      return <FileChange {...subject} />
    case 'tool':
      return (
        <>
          <div class="reach">
            <Name text={subject.tool} />
            {subject.target && <Fact icon="globe" label={t.card.target} text={subject.target} />}
          </div>
          <Arguments values={subject.arguments} />
        </>
      )
    case 'questions':
      return <Inputs id={event.id} subject={subject} draft={draft} given={given} />
    case 'plan':
      return <Markdown text={subject.markdown} />
    case 'form':
      return (
        <>
          <div class="reach">
            <Text text={subject.message} large />
            <Fact icon="globe" label={t.card.server} text={subject.server} />
          </div>
          <Inputs id={event.id} subject={subject} draft={draft} given={given} />
        </>
      )
    case 'confirm':
      return <Text text={subject.question} large />
    case 'oversized':
      return (
        <>
          <Name text={subject.tool} />
          <p>{t.card.oversized((subject.bytes / 2 ** 20).toFixed(1))}</p>
        </>
      )
    case 'finished':
      return (
        <>
          <Markdown text={subject.message} />
          {subject.running.length > 0 && <Arguments values={{ [t.card.running]: subject.running.join('\n') }} />}
        </>
      )
    case 'failed':
      return (
        <>
          <Text text={lookUp(names.failures, subject.reason) ?? subject.reason} large />
          <Text text={subject.message} />
          {subject.resetsAt !== undefined && <Text text={t.card.resets(moment(subject.resetsAt))} />}
        </>
      )
    case 'said':
      return <Markdown text={subject.message} />
    case 'lost':
      return <Text text={t.card.lost} />
    case 'attention':
      return <Text text={subject.message} large />
    case 'message':
      return <Message {...subject} />
    case 'working':
      return <Text text={subject.prompt} />
    case 'command':
    case 'ended':
      return null
  }
}

function Name({ text }: { text: string }): JSX.Element {
  return (
    <p class="name">
      <Exact text={text} />
    </p>
  )
}

function FileChange({ path, diff }: SubjectOf<'file'>): JSX.Element {
  // The folder is set small, but not where a change names several files.
  const start = path.includes(', ') ? 0 : path.lastIndexOf('/') + 1
  return (
    <>
      <div class="file">
        <p class="name">
          <small>
            <Exact text={path.slice(0, start)} />
          </small>
          <Exact text={path.slice(start)} />
        </p>
        <Stat added={diff.match(/^\+/gm)?.length ?? 0} removed={diff.match(/^-/gm)?.length ?? 0} />
      </div>
      {diff && <Lines text={diff} isDiff language={path} />}
    </>
  )
}

function Message({ title, text, markdown, priority = 3, tags = [], click }: SubjectOf<'message'>): JSX.Element {
  const level = lookUp(t.priorities, String(priority))
  return (
    <>
      <Text text={title} large />
      {markdown ? <Markdown text={text} /> : <Text text={text} />}
      {click && (
        <p>
          <Link href={click} />
        </p>
      )}
      {(level || tags.length > 0) && (
        <ul class="tags">
          {level && <li class={priority > 3 ? 'urgent' : undefined}>{level}</li>}
          {tags.map((tag) => (
            <li key={tag}>
              <Prose text={tag} />
            </li>
          ))}
        </ul>
      )}
    </>
  )
}
