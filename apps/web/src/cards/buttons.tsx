import type { ComponentChildren, JSX } from 'preact'
import { useId, useRef } from 'preact/hooks'
import { type Body, type Decision, fits, needsPasskey } from '#protocol'
import { Icon } from '../ui/icon.tsx'
import { Prose } from '../ui/visible.tsx'
import type { Answering } from './answering.ts'
import { useSteady } from './steady.ts'
import { t } from './words.ts'

export interface AnswerFormProps {
  body: Body | undefined
  answering: Answering
  no: { label: string; press(): void }
  /** With `problem`, which says what is missing, the button is disabled. */
  yes?: { label: string; decision: Decision; problem?: string | undefined } | undefined
  isLoading?: boolean
  /** What follows the buttons. */
  children?: ComponentChildren
}

/** A card's two buttons. Neither takes a tap just after it has appeared or moved. */
export function AnswerForm({ body, answering, no, yes, isLoading, children }: AnswerFormProps): JSX.Element {
  const problemId = useId()
  const buttons = useRef<HTMLDivElement>(null)
  const isSteady = useSteady(buttons, !!yes)
  const { isBusy } = answering.action
  const isReady = !!body && !!yes && !yes.problem && fits(body, yes.decision) && !isBusy

  function submit(submitted: Event): void {
    submitted.preventDefault()
    if (isReady && isSteady) answering.send(yes.decision)
  }

  return (
    <form class="stack tight" onSubmit={submit} aria-busy={isBusy}>
      <div class="pair" ref={buttons}>
        <button type="button" disabled={isBusy || !isSteady} data-settling={!isBusy} onClick={no.press}>
          {no.label}
        </button>
        {body && yes && (
          <button
            type="submit"
            class={yes.decision.kind === 'deny' ? 'destructive' : 'primary'}
            disabled={!isReady || !isSteady}
            data-settling={isReady}
            aria-describedby={yes.problem && problemId}
          >
            {needsPasskey(body, yes.decision) && <Icon name="key" />}
            {yes.label}
          </button>
        )}
        {isLoading && <span class="pending">{t.card.loading}</span>}
      </div>
      {yes?.problem && (
        <p id={problemId} class="pending">
          <Prose text={yes.problem} />
        </p>
      )}
      {children}
    </form>
  )
}

interface SteadyButtonProps {
  isBusy: boolean
  onPress(): void
  children: ComponentChildren
}

/** Any other button that answers at one tap. It too takes none just after it has appeared or moved. */
export function SteadyButton({ isBusy, onPress, children }: SteadyButtonProps): JSX.Element {
  const button = useRef<HTMLButtonElement>(null)
  const isSteady = useSteady(button)
  return (
    <button type="button" ref={button} disabled={isBusy || !isSteady} data-settling={!isBusy} onClick={onPress}>
      {children}
    </button>
  )
}
