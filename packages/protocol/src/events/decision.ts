import * as v from 'valibot'
import { count } from '../fields.ts'
import { type Body, type Field, FieldValue, type Question } from './body.ts'

export const Decision = v.variant('kind', [
  /** `command` replaces the request's; `rules` are indexes of the body's rules to adopt. */
  v.strictObject({ kind: v.literal('allow'), command: v.optional(v.string()), rules: v.optional(v.array(count())) }),
  v.strictObject({ kind: v.literal('deny'), reason: v.optional(v.string()), stop: v.optional(v.boolean()) }),
  /** For each question, the labels that were picked and any words of the user's own. */
  v.strictObject({ kind: v.literal('choose'), answers: v.array(v.array(v.string())) }),
  /** For each field, its value, or null to leave it out. */
  v.strictObject({ kind: v.literal('fill'), values: v.array(v.nullable(FieldValue)) }),
  /** Only in stored history. A finished turn is answered with a message. */
  v.strictObject({ kind: v.literal('reply'), text: v.string() }),
])
export type Decision = v.InferOutput<typeof Decision>

/**
 * Whether the request offers this decision. The app checks before it sends a decision, and the machine checks again
 * before it tells the agent.
 */
export function fits({ subject, rules = [], takes = [], incomplete }: Body, decision: Decision): boolean {
  if (incomplete !== undefined && decision.kind !== 'deny') return false
  switch (decision.kind) {
    case 'allow':
      return (
        ['command', 'file', 'tool', 'plan', 'confirm'].includes(subject.kind) &&
        (decision.command === undefined || (takes.includes('edit') && isFilled(decision.command))) &&
        (decision.rules ?? []).every((index) => index < rules.length) &&
        (decision.rules ?? []).filter((index) => rules[index]?.effect === 'mode').length <= 1
      )
    case 'deny':
      return (
        subject.kind !== 'finished' &&
        (!decision.reason || takes.includes('reason')) &&
        (!decision.stop || takes.includes('stop'))
      )
    case 'choose':
      return subject.kind === 'questions' && eachFits(subject.questions, decision.answers, answersQuestion)
    case 'fill':
      return subject.kind === 'form' && eachFits(subject.fields, decision.values, fillsField)
    case 'reply':
      return subject.kind === 'finished' && isFilled(decision.text)
  }
}

function answersQuestion({ options, multiple, freeText }: Question, answer: string[]): boolean {
  const isOffered = (part: string): boolean => (freeText ? isFilled(part) : options.some(({ label }) => label === part))
  return (multiple ? answer.length > 0 : answer.length === 1) && answer.every(isOffered)
}

export function fillsField(
  { type, required, options, min = -Infinity, max = Infinity }: Field,
  value: FieldValue | null,
): boolean {
  if (value === null) return !required
  const isWithin = (size: number): boolean => min <= size && size <= max
  const isOption = (part: string): boolean => options?.some((option) => option.value === part) ?? true
  switch (type) {
    case 'string':
      return typeof value === 'string' && isOption(value) && isWithin([...value].length)
    case 'list':
      return Array.isArray(value) && value.every(isOption) && isWithin(value.length)
    case 'boolean':
      return typeof value === 'boolean'
    case 'number':
    case 'integer':
      return typeof value === 'number' && isWithin(value) && (type === 'number' || Number.isInteger(value))
  }
}

function eachFits<Part, Given>(parts: Part[], given: Given[], suits: (part: Part, given: Given) => boolean): boolean {
  return parts.length === given.length && parts.every((part, index) => suits(part, given[index] as Given))
}

const isFilled = (text: string): boolean => text.trim() !== ''
