// What a question's or a form's draft would send, and what keeps it from being sent.
import * as v from 'valibot'
import { type Decision, type Field, type FieldValue, fillsField, type Question, type SubjectOf } from '#protocol'
import type { AnswerDraft } from '../store/drafts.ts'

export type Fillable = SubjectOf<'questions' | 'form'>

export function filledIn(subject: Fillable, draft: AnswerDraft): Decision {
  return subject.kind === 'questions'
    ? { kind: 'choose', answers: subject.questions.map((question, index) => answerTo(question, index, draft)) }
    : { kind: 'fill', values: subject.fields.map((field, index) => valueFor(field, index, draft)) }
}

/** The draft that shows an answer as it was sent. With no answer it is empty, and does not even show the defaults. */
export function asDraft(subject: Fillable, decision: Decision | undefined): AnswerDraft {
  const given = decision?.kind === 'choose' ? decision.answers : decision?.kind === 'fill' ? decision.values : []
  const offered =
    subject.kind === 'questions'
      ? subject.questions.map(({ options }) => options.map(({ label }) => label))
      : subject.fields.map((field) => choicesOf(field) ?? [])
  const parts = offered.map((choices: FieldValue[], index) => {
    const values: FieldValue[] = [given[index] ?? []].flat()
    return {
      picked: values.map((value) => choices.indexOf(value)).filter((at) => at >= 0),
      typed: values.filter((value) => !choices.includes(value)).join('\n'),
    }
  })
  return { picked: parts.map(({ picked }) => picked), typed: parts.map(({ typed }) => typed) }
}

const isRealDay = (text: string): boolean => new Date(text.slice(0, 10)).getUTCDate() === Number(text.slice(8, 10))
const formats = {
  email: v.pipe(v.string(), v.rfcEmail()),
  uri: v.pipe(v.string(), v.url()),
  date: v.pipe(v.string(), v.isoDate(), v.check(isRealDay)),
  'date-time': v.pipe(v.string(), v.isoTimestamp(), v.check(isRealDay)),
}

export type FieldProblem = 'missing' | 'inexact' | 'unfit' | keyof typeof formats

export function problemOf(field: Field, index: number, draft: AnswerDraft): FieldProblem | undefined {
  const value = valueFor(field, index, draft)
  if (value === null) return field.required ? 'missing' : undefined
  if (typeof value === 'string' && field.type !== 'string' && isNumeral(value)) return 'inexact'
  if (!fillsField(field, value)) return 'unfit'
  const format = Object.hasOwn(formats, field.format ?? '') ? (field.format as keyof typeof formats) : undefined
  return format && typeof value === 'string' && !v.is(formats[format], value) ? format : undefined
}

/** The first question or field that keeps the draft from being sent. */
export function firstProblem(
  subject: Fillable,
  draft: AnswerDraft,
): { name: string; problem: FieldProblem } | undefined {
  const parts =
    subject.kind === 'questions'
      ? subject.questions.map((question, index) => ({
          name: question.header ?? question.question,
          problem: answerTo(question, index, draft).length > 0 ? undefined : ('missing' as const),
        }))
      : subject.fields.map((field, index) => ({
          name: field.title ?? field.name,
          problem: problemOf(field, index, draft),
        }))
  return parts.flatMap(({ name, problem }) => (problem ? [{ name, problem }] : []))[0]
}

function answerTo({ options, multiple }: Question, index: number, { picked, typed }: AnswerDraft): string[] {
  const labels = options.filter((_, option) => picked?.[index]?.includes(option)).map(({ label }) => label)
  const own = typed?.[index]?.trim()
  return own && (multiple || labels.length === 0) ? [...labels, own] : labels
}

/** The options of a field that is picked from. A boolean is a pick of yes or no, so that it can also be left out. */
export function choicesOf({ type, options }: Field): FieldValue[] | undefined {
  return type === 'boolean' ? [true, false] : options?.map(({ value }) => value)
}

export function pickedOf(field: Field, index: number, draft: AnswerDraft): number[] {
  const defaults: unknown[] = [field.default].flat()
  return (
    draft.picked?.[index] ?? (choicesOf(field) ?? []).flatMap((value, at) => (defaults.includes(value) ? [at] : []))
  )
}

export function typedOf(field: Field, index: number, draft: AnswerDraft): string {
  return draft.typed?.[index] ?? [field.default ?? ''].flat().join('\n')
}

function valueFor(field: Field, index: number, draft: AnswerDraft): FieldValue | null {
  const picked = pickedOf(field, index, draft)
  const chosen = choicesOf(field)?.filter((_, at) => picked.includes(at))
  const typed = typedOf(field, index, draft)
  if (field.type === 'list') {
    const items = chosen?.map(String) ?? typed.split('\n').filter((line) => line.trim())
    return items.length > 0 || field.required ? items : null
  }
  if (chosen) return chosen[0] ?? null
  if (typed.trim() === '') return null
  if (field.type === 'string') return typed
  // Text that is no number, or that a number would round, stays text, which no number field takes.
  const number = Number(plainDigits(typed))
  return isNumeral(typed) && significant(number.toExponential()) === significant(plainDigits(typed)) ? number : typed
}

const plainDigits = (typed: string): string => typed.normalize('NFKC').trim()
const isNumeral = (typed: string): boolean => /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(plainDigits(typed))
/** The digits of a numeral, from the first to the last that is not zero. */
const significant = (numeral: string): string => /[1-9](\d*[1-9])?/.exec(numeral.replace(/e.*|\D/gi, ''))?.[0] ?? ''
