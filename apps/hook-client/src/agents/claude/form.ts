import * as v from 'valibot'
import { type Body, type Field, FieldValue } from '#protocol'
import type { Origin } from '../../link/agent.ts'
import type { Occasion, Output } from '../agent.ts'
import { withExactNumbers } from '../bodies.ts'
import { dialogWatcher } from './watchers.ts'

/** Some servers write null for what they leave out. */
const absent = <Value>(schema: v.GenericSchema<Value>): v.GenericSchema<Value | null | undefined, Value | undefined> =>
  v.pipe(
    v.nullish(schema),
    v.transform((value) => value ?? undefined),
  )
const text = v.optional(absent(v.string()))
const number = v.optional(absent(v.number()))
const Titled = v.optional(v.array(v.object({ const: v.string(), title: text })))
const choices = {
  enum: v.optional(v.array(v.string())),
  enumNames: v.optional(v.array(v.string())),
  oneOf: Titled,
  anyOf: Titled,
}
const Choices = v.object(choices)

/** The flat subset of JSON Schema that MCP allows a form. */
const Property = v.object({
  type: v.picklist(['string', 'number', 'integer', 'boolean', 'array']),
  title: text,
  description: text,
  format: text,
  default: v.optional(absent(FieldValue)),
  ...choices,
  items: v.optional(Choices),
  ...v.entriesFromList(['minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'], number),
})

const Elicitation = v.object({
  mcp_server_name: v.string(),
  message: v.string(),
  mode: v.optional(v.literal('form')),
  requested_schema: v.unknown(),
})

const Schema = v.object({
  properties: v.record(v.string(), Property),
  required: v.nullish(v.array(v.string()), []),
})

const outputOf = (result: object): Output => ({
  stdout: JSON.stringify({ hookSpecificOutput: { hookEventName: 'Elicitation', ...result } }),
})

export function formDenial(json: unknown): Output | undefined {
  return v.is(Elicitation, json) ? outputOf({ action: 'decline' }) : undefined
}

/** Undefined for what is no form, such as a link to open. The terminal shows that, and its Notification rings. */
export function readElicitation(json: unknown, origin: Origin): Occasion | undefined {
  const parsed = v.safeParse(Elicitation, json)
  if (!parsed.success) return undefined
  const { mcp_server_name: server, message, requested_schema } = parsed.output
  const dialog = dialogWatcher(origin, 'to come')
  const schema = v.safeParse(Schema, requested_schema)
  if (!schema.success) {
    const body: Body = { subject: { kind: 'form', server, message, fields: [] }, incomplete: 'fields' }
    return { origin, type: 'prompt', body, look: dialog }
  }
  const { properties, required } = schema.output
  const fields = Object.entries(properties).map(([name, property]) => fieldOf(name, property, required.includes(name)))
  return {
    origin,
    type: 'request',
    body: withExactNumbers({ subject: { kind: 'form', server, message, fields } }),
    hidesPrompt: true,
    look: (prompt) => (prompt === 'showing' ? dialog() : 'unknown'),
    output(decision) {
      if (decision.kind !== 'fill') return outputOf({ action: 'decline' })
      const filled = fields.map(({ name }, index) => [name, decision.values[index] ?? undefined])
      return outputOf({ action: 'accept', content: Object.fromEntries(filled) })
    },
  }
}

function fieldOf(name: string, property: v.InferOutput<typeof Property>, required: boolean): Field {
  const { type, title, description, format } = property
  return {
    name,
    title,
    description,
    format,
    required,
    type: type === 'array' ? 'list' : type,
    default: property.default,
    options: optionsOf(property.items ?? property),
    min: property.minimum ?? property.minLength ?? property.minItems,
    max: property.maximum ?? property.maxLength ?? property.maxItems,
  }
}

function optionsOf({ enum: values, enumNames, oneOf, anyOf }: v.InferOutput<typeof Choices>): Field['options'] {
  return (
    values?.map((value, index) => ({ value, label: enumNames?.[index] ?? value })) ??
    (oneOf ?? anyOf)?.map((option) => ({ value: option.const, label: option.title ?? option.const }))
  )
}
