import type { JSX } from 'preact'
import type { Decision, Field, Question } from '#protocol'
import { type DraftState, toggled } from '../store/drafts.ts'
import { Prose } from '../ui/visible.tsx'
import { AnswerForm, type AnswerFormProps } from './buttons.tsx'
import { asDraft, choicesOf, type Fillable, filledIn, firstProblem, pickedOf, problemOf, typedOf } from './fields.ts'
import { t } from './input-words.ts'
import { Lines } from './lines.tsx'
import { t as cardWords } from './words.ts'

interface InputsProps {
  id: string
  subject: Fillable
  /** Without a draft the inputs are disabled, and show the answer that was `given`, if any. */
  draft?: DraftState | undefined
  given?: Decision | undefined
}

/** The questions, or the fields of a form. */
export function Inputs({ id, subject, draft, given }: InputsProps): JSX.Element {
  const state: DraftState = draft ?? [asDraft(subject, given), () => {}]
  const shared = (index: number): PartProps => ({ id: `${id}-${index}`, index, state, isClosed: !draft })
  return (
    <>
      {subject.kind === 'questions'
        ? subject.questions.map((question, index) => <Asked key={index} {...shared(index)} question={question} />)
        : subject.fields.map((field, index) => <FormField key={index} {...shared(index)} field={field} />)}
    </>
  )
}

/** The buttons under the inputs. While Send is disabled, it says why. */
export function FillBar({ subject, ...form }: AnswerFormProps & { subject: Fillable }): JSX.Element {
  const [draft] = form.answering.draft
  const first = firstProblem(subject, draft)
  const problem = first && (first.problem === 'missing' ? t.toAnswer : t.toCorrect)(first.name)
  return <AnswerForm {...form} yes={{ label: t.send, decision: filledIn(subject, draft), problem }} />
}

interface PartProps {
  id: string
  index: number
  state: DraftState
  isClosed: boolean
}

function Asked({
  id,
  index,
  state: [draft, change],
  isClosed,
  ...props
}: PartProps & { question: Question }): JSX.Element {
  const { question, header, options, multiple, freeText } = props.question
  const picked = draft.picked?.[index] ?? []
  const typed = draft.typed?.[index] ?? ''
  const pick = (now: number[]): void => change({ picked: { ...draft.picked, [index]: now } })
  // Where only one answer counts, a picked option wins over the typed words, which stay in their box.
  const type = (text: string): void =>
    change({ typed: { ...draft.typed, [index]: text }, picked: { ...draft.picked, [index]: multiple ? picked : [] } })
  return (
    <fieldset class="choices" disabled={isClosed}>
      <legend class="large">
        <small>
          <Prose text={[header, multiple && t.pickSeveral].filter(Boolean).join(' · ')} />
        </small>
        <Prose text={question} />
      </legend>
      {options.map((option, at) => (
        <Choice
          key={at}
          {...option}
          group={id}
          multiple={multiple}
          checked={picked.includes(at)}
          onPick={() => pick(multiple || picked.includes(at) ? toggled(picked, at) : [at])}
        />
      ))}
      {freeText && (!isClosed || typed) && (
        <Growing
          aria-label={t.ownWords}
          placeholder={t.ownWords}
          class={typed && !multiple && picked.length > 0 ? 'unused' : undefined}
          value={typed}
          onInput={(event) => type(event.currentTarget.value)}
        />
      )}
    </fieldset>
  )
}

function Growing(props: JSX.IntrinsicElements['textarea'] & { value: string }): JSX.Element {
  return (
    <div class="grow" data-text={props.value}>
      <textarea rows={1} {...props} />
    </div>
  )
}

const inputTypes: Record<string, 'email' | 'url' | 'date'> = { email: 'email', uri: 'url', date: 'date' }

function FormField({ id, index, state: [draft, change], isClosed, field }: PartProps & { field: Field }): JSX.Element {
  const { type, min, max, format } = field
  const choices = choicesOf(field)
  const picked = pickedOf(field, index, draft)
  const problem = isClosed ? undefined : problemOf(field, index, draft)
  const isWrong = !!problem && problem !== 'missing' && !!(draft.typed?.[index] ?? draft.picked?.[index])
  const labels =
    type === 'boolean' ? [cardWords.answer.yes, cardWords.answer.no] : field.options?.map(({ label }) => label)
  const hints =
    isWrong && problem !== 'unfit'
      ? [t.problems[problem]]
      : [field.description, type !== 'boolean' && t.expects(type, !!choices), t.bounds(type, min, max)]
  const pick = (now: number[]): void => change({ picked: { ...draft.picked, [index]: now } })
  const input = {
    'aria-labelledby': id,
    'aria-describedby': `${id}-hint`,
    'aria-invalid': isWrong,
    required: field.required,
    value: typedOf(field, index, draft),
    onInput: (event: Event) => change({ typed: { ...draft.typed, [index]: (event.target as HTMLInputElement).value } }),
  }
  const isFreeText = type === 'list' || (type === 'string' && !format)
  return (
    <fieldset class="choices" disabled={isClosed}>
      <legend>
        <span id={id}>
          <Prose text={field.title ?? field.name} />
        </span>
        {!field.required && <span class="optional"> {t.optional}</span>}
      </legend>
      {labels?.map((label, at) => (
        <Choice
          key={at}
          label={label}
          group={id}
          multiple={type === 'list'}
          checked={picked.includes(at)}
          onPick={() =>
            pick(type === 'list' ? toggled(picked, at) : picked.includes(at) && !field.required ? [] : [at])
          }
        />
      ))}
      {!choices && isFreeText && <Growing {...input} />}
      {!choices && !isFreeText && (
        <input
          {...input}
          type={(inputTypes[format ?? ''] ?? 'text') as 'text'}
          inputMode={type !== 'string' && (min ?? -1) >= 0 ? 'decimal' : undefined}
          placeholder={format === 'date-time' && !isClosed ? '2030-12-31T09:00:00Z' : undefined}
        />
      )}
      <small id={`${id}-hint`} class={isWrong ? 'wrong' : undefined}>
        <Prose text={hints.filter(Boolean).join(' · ')} />
      </small>
    </fieldset>
  )
}

interface ChoiceProps extends Readonly<Question['options'][number]> {
  group: string
  multiple: boolean
  checked: boolean
  onPick(): void
}

function Choice({ label, description, preview, group, multiple, checked, onPick }: ChoiceProps): JSX.Element {
  return (
    <label>
      <input type={(multiple ? 'checkbox' : 'radio') as 'radio'} name={group} checked={checked} onClick={onPick} />
      <span>
        <Prose text={label} />
        {description && (
          <small>
            <Prose text={description} />
          </small>
        )}
        {preview && <Lines text={preview} />}
      </span>
    </label>
  )
}
