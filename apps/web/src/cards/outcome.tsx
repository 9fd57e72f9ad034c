import type { JSX } from 'preact'
import { type Body, type Decision, type ErrorCode, errors, type Receipt } from '#protocol'
import { errorText } from '../language/language.ts'
import { moment } from '../language/time.ts'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import type { Status, StoredEvent } from '../store/stored-event.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Lines } from './lines.tsx'
import { outcomeText } from './outcome-text.ts'
import { RuleText } from './panel.tsx'
import { Arguments } from './subject.tsx'
import { Text } from './text.tsx'
import { t } from './words.ts'

const asksSomething = ['command', 'file', 'tool', 'plan', 'questions', 'form', 'oversized']
const icons: Partial<Record<Status, IconName>> = {
  sent: 'clock',
  delivered: 'check',
  attention: 'machine',
  handed_back: 'machine',
}

interface OutcomeProps {
  event: StoredEvent
  status: Exclude<Status, 'waiting'>
  body: Body | undefined
}

/** What stands in place of the buttons on a card that cannot be answered. */
export function Outcome({ event, status, body }: OutcomeProps): JSX.Element | null {
  const { store } = useSession()
  const action = useAction()
  const { preview, answer, receipt } = event
  const isRemoved = Object.hasOwn(store.roster.value.removed, event.machine)
  const removal = isRemoved && status !== 'removed' && <p class="note">{t.statuses.removed[1]}</p>
  if (status === 'notice') {
    return (
      <>
        {asksSomething.includes(preview.kind) && <p class="note">{t.reasons.unattended}</p>}
        {removal}
      </>
    )
  }
  const dismiss = (
    <button type="button" disabled={action.isBusy} onClick={() => action.run(() => store.dismiss(event))}>
      {common.dismiss}
    </button>
  )
  // A script's urgent message, or a failure, has nothing in the terminal to point to.
  const isBare = status === 'attention' && preview.kind !== 'attention'
  const { title, detail } = outcomeText(event, status, store.nameOf)
  const isAnswered = answer && (status === 'sent' || status === 'delivered')
  const at = isAnswered ? answer.at : receipt?.state === status ? receipt.at : undefined
  const isDenied = status === 'delivered' && answer?.decision.kind === 'deny'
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
      {isAnswered && body && <Given decision={answer.decision} body={body} />}
      {removal}
      {(status === 'attention' || status === 'handed_back') && dismiss}
      <Problem of={action.failure} />
    </>
  )
}

/** What the answer said, beyond yes or no. */
function Given({ decision, body: { subject, rules = [] } }: { decision: Decision; body: Body }): JSX.Element {
  const byName = (names: string[], values: unknown[]): JSX.Element => (
    <Arguments
      values={Object.fromEntries(
        names.flatMap((name, at) => (values[at] === null ? [] : [[name, [values[at]].flat().join('\n')]])),
      )}
    />
  )
  return (
    <div class="given">
      {decision.kind === 'deny' && decision.reason && <Text text={decision.reason} />}
      {decision.kind === 'reply' && <Text text={decision.text} />}
      {decision.kind === 'allow' && decision.command && <Lines text={decision.command} />}
      {decision.kind === 'allow' &&
        rules.map((rule, at) => decision.rules?.includes(at) && <RuleText key={at} rule={rule} />)}
      {decision.kind === 'choose' &&
        subject.kind === 'questions' &&
        byName(
          subject.questions.map(({ question }) => question),
          decision.answers,
        )}
      {decision.kind === 'fill' &&
        subject.kind === 'form' &&
        byName(
          subject.fields.map(({ name }) => name),
          decision.values,
        )}
    </div>
  )
}

/** Says that the machine turned an answer down, which is why its request waits again. */
export function Refusal({ receipt }: { receipt: Receipt | undefined }): JSX.Element | null {
  if (receipt?.state !== 'waiting') return null
  const code = Object.hasOwn(errors, receipt.reason ?? '') ? (receipt.reason as ErrorCode) : 'unfit_answer'
  return <Problem of={errorText(code)} lead={t.outcome.refused} />
}
