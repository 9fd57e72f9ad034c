import * as v from 'valibot'
import { localized } from '../system/language.ts'
import { Problem } from '../system/problem.ts'

const words = localized(
  {
    unexpected: (field: string) => `The hook's input has no usable "${field}". Update nodbell and the agent.`,
    unknownEvent: (name: string) =>
      `The hook was called for "${name}", which it does not handle. Run "nodbell install" again.`,
  },
  {
    unexpected: (field) => `フックへの入力に使える「${field}」がありません。nodbell とエージェントを更新してください。`,
    unknownEvent: (name) => `フックが未対応の「${name}」で呼び出されました。「nodbell install」をやり直してください。`,
  },
)

/** Throws a `Problem` that names the field, and never its value, which would end up in the log. */
export function parseInput<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, input)
  if (!parsed.success) throw new Problem(words.unexpected(v.getDotPath(parsed.issues[0]) ?? 'hook_event_name'))
  return parsed.output
}

export const unknownEvent = (name: string): Problem => new Problem(words.unknownEvent(name))
