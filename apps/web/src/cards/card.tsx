import type { JSX } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { OpenedBody } from '#protocol'
import { lookUp } from '../language/language.ts'
import { useSession } from '../store/session.ts'
import { type StoredEvent, statusOf } from '../store/stored-event.ts'
import { Problem } from '../ui/action.tsx'
import { Icon } from '../ui/icon.tsx'
import { Exact } from '../ui/visible.tsx'
import { AnswerBar } from './answer-bar.tsx'
import { useAnswering } from './answering.ts'
import { useBody } from './body.ts'
import { CardHead } from './card-head.tsx'
import { Lines } from './lines.tsx'
import { Outcome } from './outcome.tsx'
import { Arguments, SubjectView } from './subject.tsx'
import { t } from './words.ts'

interface CardProps {
  event: StoredEvent
  /** A control for the card's corner. */
  tool?: JSX.Element | false
}

export function Card({ event, tool }: CardProps): JSX.Element {
  const { store } = useSession()
  const { opened, failure } = useBody(event)
  const body = opened?.known ? opened.body : undefined
  const answering = useAnswering(event, body)
  const stated = statusOf(event, store.roster.value)
  const status = stated === 'waiting' && answering.isSent ? 'sent' : stated
  const isWaiting = status === 'waiting'
  const { preview } = event
  const isAsking = isWaiting && preview.urgency === 'high'
  const unsent = ['withdrawn', 'expired', 'handed_back', 'closed'].includes(status) && answering.draft[0].text

  // A card that closes keeps its height, so that the buttons of the cards below it stay where they are.
  const footer = useRef<HTMLElement>(null)
  const height = useRef(0)
  useLayoutEffect(() => {
    if (isAsking) height.current = footer.current?.offsetHeight ?? 0
  })

  // The button that was pressed is about to go, and the keyboard's place must not go with it.
  useLayoutEffect(() => {
    if (answering.action.isBusy) footer.current?.focus({ preventScroll: true })
  }, [answering.action.isBusy])

  function skip(): void {
    footer.current?.scrollIntoView({ block: 'end' })
    footer.current?.focus({ preventScroll: true })
  }

  return (
    <article
      class="card"
      data-status={status}
      data-event={event.id}
      data-asks={isAsking || height.current > 0}
      aria-labelledby={`head-${event.id}`}
      tabIndex={-1}
    >
      <CardHead event={event} subject={body?.subject} tool={tool} />
      <div class="subject">
        {preview.flags.length > 0 && (
          <ul class="flags" aria-label={t.card.warnings}>
            {preview.flags.map((flag) => (
              <li key={flag}>
                <Icon name="warning" />
                <Exact text={lookUp(t.flags, flag) ?? flag} />
              </li>
            ))}
          </ul>
        )}
        {isWaiting && isLong(opened) && (
          <button type="button" class="quiet skip" onClick={skip}>
            {t.card.skip}
            <Icon name="down" />
          </button>
        )}
        {body && <SubjectView subject={body.subject} event={event} draft={isWaiting ? answering.draft : undefined} />}
        {body?.extra && <Arguments values={body.extra} />}
        {opened && !opened.known && (
          <>
            <p class="note">{t.card.unknown}</p>
            <Lines text={opened.raw} />
          </>
        )}
        {!opened && <Lines text={preview.text} isCommand={preview.kind === 'command'} />}
        <Problem of={failure} lead={t.card.partial} />
      </div>
      <footer ref={footer} tabIndex={-1} style={{ minHeight: isWaiting ? '' : `${height.current}px` }}>
        {isWaiting ? (
          <AnswerBar event={event} opened={opened} answering={answering} />
        ) : (
          <Outcome event={event} status={status} body={body} />
        )}
        <Problem of={answering.action.failure} lead={answering.failureLead} />
        {unsent && <Arguments values={{ [t.answer.unsent]: unsent }} />}
      </footer>
    </article>
  )
}

function isLong(opened: OpenedBody | undefined): boolean {
  if (!opened) return false
  const text = opened.known ? JSON.stringify(opened.body.subject) : opened.raw
  return text.length > 4000
}
