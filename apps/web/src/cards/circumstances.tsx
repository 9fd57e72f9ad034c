// What a card says around its request: why the agent asks, when it gives up, and what the card cannot show.
import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { type Body, SECOND } from '#protocol'
import { lookUp } from '../language/language.ts'
import { duration } from '../language/time.ts'
import { useSession } from '../store/session.ts'
import { type StoredEvent, timeOf } from '../store/stored-event.ts'
import { Icon } from '../ui/icon.tsx'
import { Prose } from '../ui/visible.tsx'
import { useSeconds } from './seconds.ts'
import { t } from './words.ts'

/**
 * What the agent said before it asked, which is not part of what is approved. It is labelled, small, and never
 * formatted or linked, so that it cannot be mistaken for the request. It shows two lines until it is opened.
 */
export function Why({ why = {} }: { why: Body['why'] }): JSX.Element | null {
  const [isOpen, setOpen] = useState(false)
  const { said } = why
  // A conversation's screen shows the task itself.
  const task = useSession().route.value.screen === 'conversation' ? undefined : why.task
  if (!said && !task) return null
  const line = (label: string, text: string | undefined): JSX.Element | false =>
    !!text && (
      <span>
        <b>{label}</b> <Prose text={text} />
      </span>
    )
  return (
    <button type="button" class="why" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
      {line(t.why.task, task)}
      {line(t.why.said, said)}
    </button>
  )
}

/** Why the agent did not go ahead by itself, and what is missing from the card. */
export function Warnings({ body: { blocked, deadline, incomplete } }: { body: Body }): JSX.Element {
  const note = (lead: string, text: string): JSX.Element => (
    <p class="note warn">
      <Icon name="warning" />
      <span>
        <strong>{lead} </strong>
        <Prose text={text} />
      </span>
    </p>
  )
  return (
    <>
      {blocked && note(t.why.blocked, blocked.reason)}
      {deadline?.reason && note(t.why.asks, deadline.reason)}
      {incomplete !== undefined && note(t.why.incomplete, lookUp(t.omissions, incomplete) ?? '')}
    </>
  )
}

/** The time until the agent gives up by itself. Clocks differ, so at zero it does not claim that the request is over. */
export function Countdown({ event, inMs }: { event: StoredEvent; inMs: number }): JSX.Element {
  const now = useSeconds()
  const seconds = Math.ceil(Math.min(inMs, timeOf(event) + inMs - now) / SECOND)
  return (
    <p class="countdown" role="timer">
      <Icon name="clock" />
      {seconds > 0 ? t.why.givesUp(duration(seconds * SECOND)) : t.why.overdue}
    </p>
  )
}
