import type { JSX } from 'preact'
import { useRef } from 'preact/hooks'
import { type Body, type Decision, fits, needsPasskey, type OpenedBody } from '#protocol'
import { common } from '../language/words.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Icon } from '../ui/icon.tsx'
import { TextBox } from '../ui/text-box.tsx'
import type { Answering } from './answering.ts'
import { mainDecision } from './decisions.ts'
import { MoreOptions } from './options.tsx'
import { Refusal } from './outcome.tsx'
import { Panel } from './panel.tsx'
import { useSteady } from './steady.ts'
import { t } from './words.ts'

interface AnswerBarProps {
  event: StoredEvent
  opened: OpenedBody | undefined
  answering: Answering
}

/** The buttons of a waiting request. It follows the whole body, and offers only Deny without one. */
export function AnswerBar({ event, opened, answering }: AnswerBarProps): JSX.Element {
  const [draft, change] = answering.draft
  const body = opened?.known ? opened.body : undefined
  const { kind } = event.preview
  const { no, yes } = labelsOf(kind)
  const decision = body && mainDecision(body, draft)
  const isPanel = !!body && !!draft.mode
  const buttons = useRef<HTMLDivElement>(null)
  const isSteady = useSteady(buttons)
  const { isBusy } = answering.action
  const isReady = !!body && !!decision && fits(body, decision) && !isBusy

  function submit(submitted: Event): void {
    submitted.preventDefault()
    if (isReady && isSteady) answering.send(decision)
  }

  return (
    <form class="stack tight" onSubmit={submit} aria-busy={isBusy}>
      {isPanel && <Panel body={body} draft={answering.draft} />}
      {kind === 'finished' && (
        <TextBox
          label={t.answer.reply}
          hint={t.answer.replyHint}
          value={draft.text ?? ''}
          onChange={(text) => change({ text })}
        />
      )}
      <div class="pair" ref={buttons}>
        {isPanel && (
          <button type="button" onClick={() => change({ mode: undefined })}>
            {common.cancel}
          </button>
        )}
        {!isPanel && kind !== 'finished' && (
          <button
            type="button"
            disabled={isBusy || !isSteady}
            data-settling={!isBusy}
            onClick={() => answering.send({ kind: 'deny' })}
          >
            {no}
          </button>
        )}
        {decision && (
          <button
            type="submit"
            class={decision.kind === 'deny' ? 'destructive' : 'primary'}
            disabled={!isReady || !isSteady}
            data-settling={isReady}
          >
            {needsPasskey(body, decision) && <Icon name="key" />}
            {isPanel ? panelLabel(body, decision) : yes}
          </button>
        )}
        {!opened && <span class="pending">{t.card.loading}</span>}
      </div>
      {body && !isPanel && <MoreOptions body={body} answering={answering} />}
      <Refusal receipt={event.receipt} />
      {!event.reachable && (
        <p class="note warn">
          <Icon name="clock" />
          {t.outcome.unreachable}
        </p>
      )}
    </form>
  )
}

function labelsOf(kind: string): { no: string; yes: string } {
  const { answer } = t
  if (kind === 'confirm') return { no: answer.no, yes: answer.yes }
  if (kind === 'plan') return { no: answer.deny, yes: answer.approve }
  if (kind === 'questions' || kind === 'form') return { no: answer.decline, yes: answer.send }
  return { no: answer.deny, yes: kind === 'finished' ? answer.sendReply : answer.allow }
}

function panelLabel({ subject }: Body, decision: Decision): string {
  if (decision.kind === 'deny') return subject.kind === 'plan' ? t.answer.sendBack : t.answer.deny
  return decision.kind === 'allow' && decision.rules ? t.answer.always : t.answer.allow
}
