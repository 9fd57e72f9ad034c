// What the readers of the agents' transcripts and messages share. A field of another type than expected counts as absent.
import * as v from 'valibot'

type Maybe<Value> = v.SchemaWithFallback<v.OptionalSchema<v.GenericSchema<unknown, Value>, undefined>, undefined>

export const maybe = <Value>(schema: v.GenericSchema<unknown, Value>): Maybe<Value> =>
  v.fallback(v.optional(schema), undefined)

export const text: Maybe<string> = maybe(v.string())
export const flag: Maybe<boolean> = maybe(v.boolean())
export const tokens: Maybe<number> = maybe(v.pipe(v.number(), v.safeInteger(), v.minValue(0)))

/** The arguments that best describe a call, in order of preference. */
const TELLING = [
  'command',
  'cmd',
  'file_path',
  'notebook_path',
  'url',
  'query',
  'pattern',
  'skill',
  'description',
  'path',
  'plan',
]

/** A tool call's input in one line of the feed. */
export function summaryOf(input: Record<string, unknown>): string {
  const { questions } = input
  const values = [...TELLING.map((key) => input[key]), Array.isArray(questions) && questions[0]?.question]
  return [...values, ...Object.values(input)].find((value) => typeof value === 'string') ?? ''
}
