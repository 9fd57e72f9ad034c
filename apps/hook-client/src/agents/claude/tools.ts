import { resolve } from 'node:path'
import * as v from 'valibot'
import type { Body } from '#protocol'
import { commandBody, fileBody, otherToolBody, withExactNumbers } from '../bodies.ts'

const text = v.optional(v.string())
const Bash = v.object({ command: v.string(), description: text })
const Edit = v.object({ file_path: v.string(), old_string: v.string(), new_string: v.string() })
const Write = v.object({ file_path: v.string(), content: v.string() })
const Plan = v.object({ plan: v.string(), planFilePath: text })
const Questions = v.object({
  questions: v.array(
    v.strictObject({
      question: v.string(),
      header: text,
      multiSelect: v.optional(v.boolean(), false),
      options: v.array(v.strictObject({ label: v.string(), description: text, preview: text })),
    }),
  ),
})

/** The card for a tool call. Every argument ends up on it: in the subject, or else among the extras. */
export async function toolBody(tool: string, input: Record<string, unknown>, cwd: string, root: string): Promise<Body> {
  return withExactNumbers(await bodyFor(tool, input, cwd, root))
}

async function bodyFor(tool: string, input: Record<string, unknown>, cwd: string, root: string): Promise<Body> {
  /** Returns the arguments that the schema does not cover. */
  const rest = ({ entries }: { entries: object }): Record<string, unknown> =>
    Object.fromEntries(Object.entries(input).filter(([key]) => !Object.hasOwn(entries, key)))

  // A monitor runs its command in a shell too, so it needs the same warnings.
  if ((tool === 'Bash' || tool === 'Monitor') && v.is(Bash, input)) {
    const extra = { ...(tool !== 'Bash' && { tool }), ...rest(Bash) }
    const body = await commandBody(input.command, input.description, cwd, extra)
    return body.extra?.dangerouslyDisableSandbox ? { ...body, flags: [...(body.flags ?? []), 'unsandboxed'] } : body
  }
  if (tool === 'Edit' && v.is(Edit, input)) {
    const extra = rest(Edit)
    // The CLI fills this default in for every edit, and the diff shows it.
    if (extra.replace_all === false) delete extra.replace_all
    const change = { replace: input.old_string, by: input.new_string, everywhere: extra.replace_all === true }
    return fileBody(resolve(cwd, input.file_path), root, change, extra)
  }
  if (tool === 'Write' && v.is(Write, input))
    return fileBody(resolve(cwd, input.file_path), root, { content: input.content }, rest(Write))
  if (tool === 'ExitPlanMode' && v.is(Plan, input))
    return { subject: { kind: 'plan', markdown: input.plan }, extra: rest(Plan) }
  if (tool === 'AskUserQuestion' && v.is(Questions, input)) {
    const questions = input.questions.map(({ multiSelect = false, ...question }) => ({
      ...question,
      multiple: multiSelect,
      freeText: true,
    }))
    const isAmbiguous = new Set(questions.map(({ question }) => question)).size < questions.length
    const incomplete = isAmbiguous ? 'same_questions' : undefined
    return { subject: { kind: 'questions', questions }, extra: rest(Questions), incomplete }
  }
  return otherToolBody(tool, input, cwd, root)
}
