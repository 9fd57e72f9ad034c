import type { Body, Decision, Rule } from '#protocol'
import type { AnswerDraft } from '../store/drafts.ts'

/** What a further option's button would send as the draft stands. It may not fit yet. */
export function optionDecision({ subject, rules = [] }: Body, draft: AnswerDraft): Decision {
  if (draft.mode === 'reason') return { kind: 'deny', reason: draft.text?.trim() || undefined }
  if (draft.mode === 'rules') {
    const ticked = tickedRules(rules, draft)
    return { kind: 'allow', rules: ticked.length > 0 ? ticked.toSorted() : undefined }
  }
  const isEdited = subject.kind === 'command' && draft.command !== subject.command
  return { kind: 'allow', command: isEdited ? draft.command : undefined }
}

/** Until the user chooses, only the rule that grants the least is ticked. */
export function tickedRules(rules: Rule[], draft: AnswerDraft): number[] {
  const widths = rules.map(widthOf)
  return draft.rules ?? [widths.indexOf(Math.min(...widths))]
}

/** From narrow to wide: some calls of a tool, a folder, a whole tool, and a mode. A rule that is saved is a little wider. */
function widthOf({ effect, text, savedIn }: Rule): number {
  const isWholeTool = text.split('\n').some((line) => !line.includes('('))
  return { allow: isWholeTool ? 4 : 0, directory: 2, mode: 6 }[effect] + (savedIn ? 1 : 0)
}
