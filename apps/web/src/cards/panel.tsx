import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import { type Body, type Decision, hasHidden, type Rule } from '#protocol'
import { commandFlags } from '#risk'
import { common } from '../language/words.ts'
import { type DraftState, toggled } from '../store/drafts.ts'
import { TextBox } from '../ui/text-box.tsx'
import type { Answering } from './answering.ts'
import { AnswerForm } from './buttons.tsx'
import { Flags } from './flags.tsx'
import { t } from './input-words.ts'
import { Lines } from './lines.tsx'
import { optionDecision, tickedRules } from './option-decision.ts'
import { RuleText } from './rule-text.tsx'
import { t as cardWords } from './words.ts'

/**
 * What a further option asks for before it is sent: the edited command, the reason, or the rules to adopt. Once the
 * request is over it has no buttons, and keeps each box that holds text.
 */
export function Panel({ body, answering }: { body: Body; answering: Answering }): JSX.Element {
  const { subject, rules = [] } = body
  const [draft, change] = answering.draft
  const isWaiting = answering.status === 'waiting' && subject.kind !== 'finished'
  const decision = optionDecision(body, draft)
  const command = draft.command ?? (subject.kind === 'command' ? subject.command : '')
  const isEmpty = draft.mode === 'edit' && !command.trim()
  return (
    <div class="stack tight">
      {(draft.mode === 'edit' || (!isWaiting && draft.command)) && (
        <CommandBox command={command} onChange={(text) => change({ command: text })} />
      )}
      {(draft.mode === 'reason' || (!isWaiting && draft.text)) && (
        <TextBox
          label={subject.kind === 'plan' ? t.comments : subject.kind === 'finished' ? t.reply : t.reason}
          value={draft.text ?? ''}
          onChange={(text) => change({ text })}
          hasFocus={isWaiting}
        />
      )}
      {isWaiting && draft.mode === 'rules' && <RuleChoices rules={rules} draft={answering.draft} />}
      {isWaiting && (
        <AnswerForm
          body={body}
          answering={answering}
          no={{ label: common.cancel, press: () => change({ mode: undefined }) }}
          yes={{ label: labelOf(body, decision), decision, problem: isEmpty ? t.noCommand : undefined }}
        />
      )}
    </div>
  )
}

function labelOf({ subject }: Body, decision: Decision): string {
  if (decision.kind === 'deny') return subject.kind === 'plan' && decision.reason ? t.sendBack : cardWords.answer.deny
  return decision.kind === 'allow' && decision.rules ? t.always : cardWords.answer.allow
}

/** The warnings on top of the card are about the original, so the edited command gets its own. */
function CommandBox({ command, onChange }: { command: string; onChange(command: string): void }): JSX.Element {
  const flags = useMemo(() => commandFlags(command), [command])
  return (
    <>
      <TextBox label={t.command} value={command} onChange={onChange} isCode hasFocus />
      {hasHidden(command) && <Lines text={command} />}
      <Flags flags={flags} />
    </>
  )
}

function RuleChoices({ rules, draft: [draft, change] }: { rules: Rule[]; draft: DraftState }): JSX.Element {
  const ticked = tickedRules(rules, draft)
  return (
    <fieldset class="choices">
      <legend>{t.fromNowOn}</legend>
      {rules.map((rule, index) => (
        <label key={index}>
          <input
            type="checkbox"
            checked={ticked.includes(index)}
            onChange={() => change({ rules: toggled(ticked, index) })}
          />
          <RuleText rule={rule} />
        </label>
      ))}
    </fieldset>
  )
}
