import * as v from 'valibot'
import { type Field, FieldValue } from '#protocol'
import type { Occasion, Origin } from '../agent.ts'
import { dialogWatcher } from './sighting.ts'

const text = v.optional(v.string())
const number = v.optional(v.number())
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
  default: v.optional(FieldValue),
  ...choices,
  items: v.optional(Choices),
  ...v.entriesFromList(['minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'], number),
})

const Elicitation = v.object({
  mcp_server_name: v.string(),
  message: v.string(),
  mode: v.optional(v.literal('form')),
  requested_schema: v.object({
    properties: v.record(v.string(), Property),
    required: v.optional(v.array(v.string()), []),
  }),
})

/** Undefined for what is no plain form, such as a link to open. The terminal shows that, and its Notification rings. */
export function readElicitation(json: unknown, origin: Origin, env: NodeJS.ProcessEnv): Occasion | undefined {
  const parsed = v.safeParse(Elicitation, json)
  if (!parsed.success) return undefined
  const { mcp_server_name: server, message, requested_schema: schema } = parsed.output
  const fields = Object.entries(schema.properties).map(([name, property]) =>
    fieldOf(name, property, schema.required.includes(name)),
  )
  const dialog = dialogWatcher(origin.pid, env, 'to come')
  return {
    origin,
    type: 'request',
    body: { subject: { kind: 'form', server, message, fields } },
    hidesPrompt: true,
    look: (prompt) => (prompt === 'showing' ? dialog() : 'unknown'),
    output(decision) {
      const filled =
        decision.kind === 'fill' && fields.map(({ name }, index) => [name, decision.values[index] ?? undefined])
      const result = filled ? { action: 'accept', content: Object.fromEntries(filled) } : { action: 'decline' }
      return { stdout: JSON.stringify({ hookSpecificOutput: { hookEventName: 'Elicitation', ...result } }) }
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
