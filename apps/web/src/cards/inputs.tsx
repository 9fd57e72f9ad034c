import type { JSX } from 'preact'
import { type Field, fillsField, type Question } from '#protocol'
import { type DraftState, toggled } from '../store/drafts.ts'
import { Prose } from '../ui/visible.tsx'
import { choicesOf, pickedOf, typedOf, valueFor } from './decisions.ts'
import { Lines } from './lines.tsx'
import { t } from './words.ts'

const closed: DraftState = [{}, () => {}]

interface InputsProps {
  id: string
  draft: DraftState | undefined
}

export function Questions({ id, questions, draft: state }: InputsProps & { questions: Question[] }): JSX.Element {
  const [draft, change] = state ?? closed
  return (
    <>
      {questions.map(({ question, header, options, multiple, freeText }, index) => {
        const picked = draft.picked?.[index] ?? []
        const typed = draft.typed?.[index] ?? ''
        const set = (nowPicked: number[], nowTyped: string): void =>
          change({ picked: { ...draft.picked, [index]: nowPicked }, typed: { ...draft.typed, [index]: nowTyped } })
        return (
          <fieldset key={index} class="choices" disabled={!state}>
            <legend class="large">
              <small>
                <Prose text={[header, multiple && t.answer.pickSeveral].filter(Boolean).join(' · ')} />
              </small>
              <Prose text={question} />
            </legend>
            {options.map((option, at) => (
              <Choice
                key={at}
                {...option}
                group={`${id} ${index}`}
                multiple={multiple}
                checked={picked.includes(at)}
                onPick={() => (multiple ? set(toggled(picked, at), typed) : set([at], ''))}
              />
            ))}
            {freeText && (
              <input
                aria-label={t.answer.ownWords}
                placeholder={t.answer.ownWords}
                value={typed}
                onInput={(event) => set(multiple ? picked : [], event.currentTarget.value)}
              />
            )}
          </fieldset>
        )
      })}
    </>
  )
}

export function Form({ id, fields, draft }: InputsProps & { fields: Field[] }): JSX.Element {
  return (
    <>
      {fields.map((field, index) => (
        <FormField key={index} id={`${id}-${index}`} field={field} index={index} draft={draft} />
      ))}
    </>
  )
}

const inputTypes: Record<string, 'email' | 'url' | 'date'> = { email: 'email', uri: 'url', date: 'date' }

function FormField({ id, field, index, draft: state }: InputsProps & { field: Field; index: number }): JSX.Element {
  const [draft, change] = state ?? closed
  const { type, min, max } = field
  const choices = choicesOf(field)
  const picked = pickedOf(field, index, draft)
  const value = valueFor(field, index, draft)
  const isWrong = value !== null && !fillsField(field, value) && !!(draft.typed?.[index] ?? draft.picked?.[index])
  const labels = type === 'boolean' ? [t.answer.yes, t.answer.no] : field.options?.map(({ label }) => label)
  const hints = [
    field.description,
    type !== 'boolean' && t.form.expects(type, !!choices),
    t.form.bounds(type, min, max),
  ]
  const pick = (now: number[]): void => change({ picked: { ...draft.picked, [index]: now } })
  const input = {
    'aria-labelledby': id,
    'aria-describedby': `${id}-hint`,
    'aria-invalid': isWrong,
    required: field.required,
    value: typedOf(field, index, draft),
    onInput: (event: Event) => change({ typed: { ...draft.typed, [index]: (event.target as HTMLInputElement).value } }),
  }
  return (
    <fieldset class="choices" disabled={!state}>
      <legend>
        <span id={id}>
          <Prose text={field.title ?? field.name} />
        </span>
        {!field.required && <span class="optional"> {t.form.optional}</span>}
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
      {!choices && type === 'list' && <textarea rows={3} {...input} />}
      {!choices && type !== 'list' && (
        <input
          {...input}
          type={(inputTypes[field.format ?? ''] ?? 'text') as 'text'}
          inputMode={type !== 'string' && (min ?? -1) >= 0 ? 'decimal' : undefined}
          placeholder={field.format === 'date-time' ? '2030-12-31T09:00:00Z' : undefined}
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
