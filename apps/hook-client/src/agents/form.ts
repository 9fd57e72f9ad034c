// The forms of MCP servers, which every agent passes on as the server wrote them.
import * as v from 'valibot'
import { type Body, type Field, FieldValue } from '#protocol'
import { withExactNumbers } from './bodies.ts'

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

const Schema = v.object({
  properties: v.record(v.string(), Property),
  required: v.nullish(v.array(v.string()), []),
})

export interface Form {
  body: Body
  /** What the server is told for the card's values. */
  content(values: (FieldValue | null)[]): object
}

/** The body is `incomplete` when the form has a field that a card cannot fill. */
export function readForm(server: string, message: string, requestedSchema: unknown): Form {
  const schema = v.safeParse(Schema, requestedSchema)
  const fields = schema.success ? fieldsOf(schema.output) : []
  const subject = { kind: 'form', server, message, fields } as const
  return {
    body: schema.success ? withExactNumbers({ subject }) : { subject, incomplete: 'fields' },
    content: (values) => Object.fromEntries(fields.map(({ name }, index) => [name, values[index] ?? undefined])),
  }
}

function fieldsOf({ properties, required }: v.InferOutput<typeof Schema>): Field[] {
  return Object.entries(properties).map(([name, property]) => fieldOf(name, property, required.includes(name)))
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
