import type { Body, Decision, Field, FieldValue, Question } from '#protocol'
import type { Draft } from '../store/drafts.ts'

/** What a card's main button would send as the draft stands. It may not fit yet. Undefined where there is no such button. */
export function mainDecision({ subject, rules = [] }: Body, draft: Draft): Decision | undefined {
  if (draft.mode === 'reason') return { kind: 'deny', reason: draft.text?.trim() || undefined }
  if (draft.mode === 'rules') {
    const kept = [...rules.keys()].filter((index) => !draft.skipped?.includes(index))
    return { kind: 'allow', rules: kept.length > 0 ? kept : undefined }
  }
  switch (subject.kind) {
    case 'command':
      return {
        kind: 'allow',
        command: draft.mode === 'edit' && draft.command !== subject.command ? draft.command : undefined,
      }
    case 'file':
    case 'tool':
    case 'plan':
    case 'confirm':
      return { kind: 'allow' }
    case 'questions':
      return { kind: 'choose', answers: subject.questions.map((question, index) => answerTo(question, index, draft)) }
    case 'form':
      return { kind: 'fill', values: subject.fields.map((field, index) => valueFor(field, index, draft)) }
    case 'finished':
      return { kind: 'reply', text: draft.text ?? '' }
    default:
      return undefined
  }
}

function answerTo({ options }: Question, index: number, { picked, typed }: Draft): string[] {
  const labels = options.filter((_, option) => picked?.[index]?.includes(option)).map(({ label }) => label)
  const own = typed?.[index]?.trim()
  return own ? [...labels, own] : labels
}

/** The options of a field that is picked from. A boolean is a pick of yes or no, so that it can also be left out. */
export function choicesOf({ type, options }: Field): FieldValue[] | undefined {
  return type === 'boolean' ? [true, false] : options?.map(({ value }) => value)
}

export function pickedOf(field: Field, index: number, draft: Draft): number[] {
  const defaults: unknown[] = [field.default].flat()
  return (
    draft.picked?.[index] ?? (choicesOf(field) ?? []).flatMap((value, at) => (defaults.includes(value) ? [at] : []))
  )
}

export function typedOf(field: Field, index: number, draft: Draft): string {
  return draft.typed?.[index] ?? [field.default ?? ''].flat().join('\n')
}

export function valueFor(field: Field, index: number, draft: Draft): FieldValue | null {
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
  // Text that is no number stays text, which no number field takes.
  const number = Number(typed.normalize('NFKC'))
  return Number.isFinite(number) ? number : typed
}
