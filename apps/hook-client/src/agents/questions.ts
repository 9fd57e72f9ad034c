import * as v from 'valibot'
import type { Body } from '#protocol'

const text = v.optional(v.string())
const Asked = v.object({
  questions: v.array(
    v.object({
      question: v.string(),
      header: text,
      options: v.nullish(v.array(v.object({ label: v.string(), description: text })), []),
      multiSelect: v.optional(v.boolean(), false),
    }),
  ),
})

/** The card for questions that only the terminal can answer, from the arguments of the tool that asks them. */
export function questionsToRead(input: unknown, otherwise: string): Body {
  const asked = v.safeParse(Asked, input)
  if (!asked.success) return { subject: { kind: 'attention', message: otherwise } }
  const questions = asked.output.questions.map(({ multiSelect, ...question }) => ({
    ...question,
    multiple: multiSelect,
    freeText: true,
  }))
  return { subject: { kind: 'questions', questions } }
}
