import '../styles/card-load.css'
import type { JSX } from 'preact'
import { useContext, useEffect, useLayoutEffect, useRef } from 'preact/hooks'
import type { Body } from '#protocol'
import { dropDraft, hasTyped, typingIn } from '../store/drafts.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Problem } from '../ui/action.tsx'
import { AnswerBar } from './answer-bar.tsx'
import { useAnswering } from './answering.ts'
import { Arguments } from './arguments.tsx'
import { useBody } from './body.ts'
import { CardHead } from './card-head.tsx'
import { Countdown, Warnings, Why } from './circumstances.tsx'
import { Flags } from './flags.tsx'
import { FollowUps } from './follow-up-slot.ts'
import { Lines } from './lines.tsx'
import { Panel } from './options.tsx'
import { Obstacles, Outcome } from './outcome.tsx'
import { isLong, SkipButton } from './skip.tsx'
import { SubjectView } from './subject.tsx'
import { t } from './words.ts'

interface CardProps {
  event: StoredEvent
  /** A control for the card's corner. */
  tool?: JSX.Element | false
}

export function Card({ event, tool }: CardProps): JSX.Element {
  const { id, preview } = event
  const { opened, failure } = useBody(event)
  const body = opened?.known ? opened.body : undefined
  const answering = useAnswering(event, body)
  const { status } = answering
  const isWaiting = status === 'waiting' && preview.kind !== 'finished'
  const isAsking = isWaiting && preview.urgency === 'high'
  // When a request ends without this device's answer, its boxes stay as they are until the user discards them.
  const isKept = !isWaiting && status !== 'unconfirmed' && !answering.isOwn && hasTyped(id)
  const hasPanel = !!body && (isKept || (isWaiting && !!answering.draft[0].mode))
  const given = status === 'sent' || status === 'delivered' ? event.answer?.decision : undefined
  const FollowUp = useContext(FollowUps)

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

  function setTyping(isTyping: boolean): void {
    if (isTyping) typingIn.value = id
    else if (typingIn.value === id) typingIn.value = undefined
  }
  useEffect(() => () => setTyping(false), [])

  function discard(): void {
    setTyping(false)
    dropDraft(id)
  }

  return (
    <article
      class="card"
      data-status={status}
      data-event={id}
      data-asks={isAsking || height.current > 0}
      aria-labelledby={`head-${id}`}
      tabIndex={-1}
      onFocusIn={({ target }) => setTyping((target as Element).matches(':read-write'))}
      onFocusOut={() => setTyping(false)}
      onKeyDown={submitOnEnter}
    >
      <CardHead event={event} subject={body?.subject} tool={tool} />
      <div class="subject">
        <Why why={body?.why} />
        <Flags flags={preview.flags} />
        {body && <Warnings body={body} />}
        {isWaiting && isLong(opened) && <SkipButton to={footer} />}
        {body && (
          <SubjectView
            subject={body.subject}
            event={event}
            given={given}
            draft={(isWaiting || isKept) && body.incomplete === undefined ? answering.draft : undefined}
          />
        )}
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
        {isWaiting && body?.deadline && <Countdown event={event} inMs={body.deadline.inMs} />}
        {hasPanel && <Panel body={body} answering={answering} />}
        {isWaiting && !hasPanel && <AnswerBar event={event} opened={opened} answering={answering} />}
        {isWaiting && <Obstacles event={event} />}
        {body && hasFollowUps(body) && <FollowUp event={event} body={body} />}
        {status !== 'waiting' && (
          <Outcome event={event} status={status} body={body} decision={given} isDraftShown={isKept} />
        )}
        <Problem of={answering.action.failure} lead={answering.failureLead} />
        {isKept && (
          <p class="kept">
            <small>{t.answer.kept}</small>
            <button type="button" class="quiet" onClick={discard}>
              {t.answer.discard}
            </button>
          </p>
        )}
      </footer>
    </article>
  )
}

function hasFollowUps({ subject, blocked, files }: Body): boolean {
  return !!blocked || !!files || ['finished', 'said', 'failed'].includes(subject.kind)
}

/** Ctrl or ⌘ with Enter, in any of a card's boxes, presses its main button. */
function submitOnEnter(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const isInBox = (event.target as Element).matches(':read-write')
  if (isInBox && event.key === 'Enter' && (event.metaKey || event.ctrlKey))
    event.currentTarget.querySelector('form')?.requestSubmit()
}
