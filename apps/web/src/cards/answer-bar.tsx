import type { JSX } from 'preact'
import { type Body, fits, type UnsealedBody } from '#protocol'
import type { StoredEvent } from '../store/stored-event.ts'
import { lazy } from '../ui/lazy.tsx'
import type { Answering } from './answering.ts'
import { AnswerForm } from './buttons.tsx'
import { MoreOptions } from './options.tsx'
import { t } from './words.ts'

export const FillBar = lazy(async () => (await import('./inputs.tsx')).FillBar)

interface AnswerBarProps {
  event: StoredEvent
  opened: UnsealedBody | undefined
  answering: Answering
}

/** The buttons of a waiting request. It follows the whole body, and offers only Deny without one. */
export function AnswerBar({ event, opened, answering }: AnswerBarProps): JSX.Element {
  const body: Body | undefined = opened?.known ? opened.body : undefined
  const { kind } = event.preview
  const { answer } = t
  const deny = kind === 'confirm' ? answer.no : kind === 'questions' || kind === 'form' ? answer.decline : answer.deny
  const allow = kind === 'confirm' ? answer.yes : kind === 'plan' ? answer.approve : answer.allow
  const shared = {
    body,
    answering,
    no: { label: deny, press: () => answering.send({ kind: 'deny' }) },
    children: body && <MoreOptions body={body} answering={answering} />,
  }
  const subject = body?.incomplete === undefined ? body?.subject : undefined
  if (subject?.kind === 'questions' || subject?.kind === 'form') return <FillBar {...shared} subject={subject} />
  const canAllow = !!body && fits(body, { kind: 'allow' })
  return (
    <AnswerForm
      {...shared}
      yes={canAllow ? { label: allow, decision: { kind: 'allow' } } : undefined}
      isLoading={!opened}
    />
  )
}
