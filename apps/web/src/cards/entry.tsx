import '../styles/entry.css'
import type { JSX } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { lookUp } from '../language/language.ts'
import { hasTyped } from '../store/drafts.ts'
import { useSession } from '../store/session.ts'
import { type Status, type StoredEvent, statusOf } from '../store/stored-event.ts'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Exact, Prose } from '../ui/visible.tsx'
import { Card } from './card.tsx'
import { asksSomething } from './outcome.tsx'
import { outcomeText, verbOf } from './outcome-text.ts'
import { t } from './words.ts'

type Over = Exclude<Status, 'waiting' | 'attention' | 'handed_back' | 'sent'>

/** Whether the event asked for something and no longer does. News, and an action that was blocked, stay whole. */
function isOver({ preview }: StoredEvent, status: Status): status is Over {
  const asked = [...asksSomething, 'confirm', 'attention'].includes(preview.kind) && !preview.blocked
  return asked && !['waiting', 'attention', 'handed_back', 'sent'].includes(status)
}

/** An event in a conversation: its card, or once it is over one line, which opens the card on a tap. */
export function Entry({ event, isOpen: startsOpen = false }: { event: StoredEvent; isOpen?: boolean }): JSX.Element {
  const status = statusOf(event, useSession().store.roster.value)
  const [isOpen, setOpen] = useState(startsOpen)
  const hasLine = isOver(event, status) && !hasTyped(event.id)

  // When the card folds, the keyboard's place moves to its line.
  const entry = useRef<HTMLDivElement>(null)
  const hadFocus = !!entry.current?.contains(document.activeElement)
  useLayoutEffect(() => {
    if (hasLine && hadFocus) entry.current?.querySelector('button')?.focus({ preventScroll: true })
  }, [hasLine])

  return (
    <div class="entry" ref={entry} data-entry={event.id} data-status={status}>
      {hasLine && (
        <button type="button" class="one-line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Line event={event} status={status} />
        </button>
      )}
      {(isOpen || !hasLine) && <Card event={event} />}
    </div>
  )
}

function Line({ event, status }: { event: StoredEvent; status: Over }): JSX.Element {
  const { nameOf } = useSession().store
  const { preview, answer, receipt } = event
  const decision = status === 'delivered' ? answer?.decision : undefined
  const icon: IconName = !decision ? 'info' : decision.kind === 'deny' ? 'close' : 'check'
  const ending =
    status === 'notice'
      ? preview.kind !== 'attention' && t.outcome.unanswered
      : (receipt?.state === status && lookUp(t.reasons, receipt.reason)) || outcomeText(event, status, nameOf).title
  const [before, after] =
    decision && answer ? t.outcome.line(verbOf(event), nameOf(answer.device)) : ['', ending && `· ${ending}`]
  const text = (decision?.kind === 'allow' && decision.command) || preview.text
  const isCode = ['command', 'file', 'tool', 'oversized'].includes(preview.kind)
  const short = preview.kind === 'file' ? text.replace(/^[^,]*\//, '') : text.replace(isCode ? '' : /^#+ /, '')
  const what = preview.kind === 'tool' ? (preview.title ?? short) : short
  return (
    <>
      <Icon name={icon} />
      {before && <span>{before} </span>}
      {isCode ? (
        <code>
          <Exact text={what} />
        </code>
      ) : (
        <q>
          <Prose text={what.split('\n')[0] ?? ''} />
        </q>
      )}
      {after && <span> {after}</span>}
    </>
  )
}
