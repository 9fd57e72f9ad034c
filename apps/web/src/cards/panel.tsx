import type { JSX } from 'preact'
import { type Body, hasHidden, type Rule } from '#protocol'
import { type DraftState, toggled } from '../store/drafts.ts'
import { TextBox } from '../ui/text-box.tsx'
import { Exact } from '../ui/visible.tsx'
import { Lines } from './lines.tsx'
import { t } from './words.ts'

/** What a further option asks for before it is sent: the edited command, the reason, or the rules to adopt. */
export function Panel({ body, draft: [draft, change] }: { body: Body; draft: DraftState }): JSX.Element {
  if (draft.mode === 'edit') {
    const command = draft.command ?? ''
    return (
      <>
        <TextBox
          label={t.answer.command}
          value={command}
          onChange={(text) => change({ command: text })}
          isCode
          hasFocus
        />
        {hasHidden(command) && <Lines text={command} />}
      </>
    )
  }
  if (draft.mode === 'reason') {
    const label = body.subject.kind === 'plan' ? t.answer.comments : t.answer.reason
    return <TextBox label={label} value={draft.text ?? ''} onChange={(text) => change({ text })} hasFocus />
  }
  const { skipped = [] } = draft
  return (
    <fieldset class="choices">
      <legend>{t.answer.rules}</legend>
      {body.rules?.map((rule, index) => (
        <label key={index}>
          <input
            type="checkbox"
            checked={!skipped.includes(index)}
            onChange={() => change({ skipped: toggled(skipped, index) })}
          />
          <RuleText rule={rule} />
        </label>
      ))}
    </fieldset>
  )
}

export function RuleText({ rule }: { rule: Rule }): JSX.Element {
  return (
    <span>
      <small>{t.rules[rule.effect]}</small>
      <code>
        <Exact text={rule.text} />
      </code>
      <small>
        <Exact text={rule.savedIn ? t.rules.savedIn(rule.savedIn) : t.rules.forNow} />
      </small>
    </span>
  )
}
