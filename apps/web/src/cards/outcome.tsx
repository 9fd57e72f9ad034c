import type { JSX } from 'preact'
import { type Body, type Decision, type ErrorCode, errors, type Receipt } from '#protocol'
import { errorText } from '../language/language.ts'
import { moment } from '../language/time.ts'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { lazy } from '../ui/lazy.tsx'
import type { Answering } from './answering.ts'
import { outcomeText } from './outcome-text.ts'
import { t } from './words.ts'

const Given = lazy(async () => (await import('./given.tsx')).Given)

/** The kinds of subject that ask for something, whether or not anybody waited for the answer. */
export const asksSomething = ['command', 'file', 'tool', 'plan', 'questions', 'form', 'oversized']

const icons: Partial<Record<Answering['status'], IconName>> = {
  unconfirmed: 'clock',
  sent: 'clock',
  delivered: 'check',
  attention: 'machine',
  handed_back: 'machine',
}

interface OutcomeProps {
  event: StoredEvent
  status: Exclude<Answering['status'], 'waiting'>
  body: Body | undefined
  /** The answer that stands. */
  decision: Decision | undefined
  isDraftShown: boolean
}

/** What stands in place of the buttons on a card that cannot be answered. */
export function Outcome({ event, status, body, decision, isDraftShown }: OutcomeProps): JSX.Element | null {
  const { store } = useSession()
  const { preview, answer, receipt } = event
  const isRemoved = Object.hasOwn(store.roster.value.removed, event.machine)
  const removal = isRemoved && status !== 'removed' && <p class="note">{t.statuses.removed[1]}</p>
  // A finished turn that was never replied to is only news, also in history that stored it as a request.
  if (status === 'notice' || (preview.kind === 'finished' && !answer)) {
    return (
      <>
        {asksSomething.includes(preview.kind) && !preview.blocked && <p class="note">{t.reasons.unattended}</p>}
        {removal}
      </>
    )
  }
  // A script's urgent message, or a failure, has nothing in the terminal to point to.
  const isBare = status === 'attention' && preview.kind !== 'attention'
  const { title, detail } = outcomeText(event, status, store.nameOf)
  const at = decision ? answer?.at : receipt?.state === status ? receipt.at : undefined
  const isDenied = status === 'delivered' && decision?.kind === 'deny'
  const saysMore = decision && Object.keys(decision).length > 1
  return (
    <>
      {!isBare && (
        <div class="outcome" role="status" data-denied={isDenied}>
          <Icon name={isDenied ? 'close' : (icons[status] ?? 'info')} />
          <p>
            <strong>{title}</strong>
            <small>{detail}</small>
          </p>
          {at !== undefined && <small>{moment(at)}</small>}
        </div>
      )}
      {saysMore && body && <Given id={event.id} decision={decision} body={body} isDraftShown={isDraftShown} />}
      {removal}
      {(status === 'attention' || status === 'handed_back') && <Dismiss event={event} />}
    </>
  )
}

function Dismiss({ event, isQuiet }: { event: StoredEvent; isQuiet?: boolean }): JSX.Element {
  const { store } = useSession()
  const action = useAction()
  const dismiss = (): Promise<void> => action.run(() => store.dismiss(event))
  return (
    <>
      <button type="button" class={isQuiet ? 'quiet' : undefined} disabled={action.isBusy} onClick={dismiss}>
        {common.dismiss}
      </button>
      <Problem of={action.failure} />
    </>
  )
}

/** What a waiting card has to add under its buttons: that the machine refused an answer, or cannot be reached. */
export function Obstacles({ event }: { event: StoredEvent }): JSX.Element {
  return (
    <>
      <Problem of={refusalIn(event.receipt)} lead={t.outcome.refused} />
      {!event.reachable && (
        <>
          <p class="note warn">
            <Icon name="clock" />
            {t.outcome.unreachable}
          </p>
          <Dismiss event={event} isQuiet />
        </>
      )}
    </>
  )
}

function refusalIn(receipt: Receipt | undefined): string | undefined {
  if (receipt?.state !== 'waiting') return undefined
  return errorText(Object.hasOwn(errors, receipt.reason ?? '') ? (receipt.reason as ErrorCode) : 'unfit_answer')
}
