import type { JSX } from 'preact'
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { type Body, fits, hasHidden, type Rule } from '#protocol'
import { t } from '../language/language.ts'
import { Icon } from '../ui/icon.tsx'
import { Exact } from '../ui/visible.tsx'
import type { Answering } from './answering.ts'
import type { Draft, DraftState } from './drafts.ts'
import { Lines } from './lines.tsx'

/** The answers beyond a plain allow or deny. They open below the buttons, which stay put. */
export function MoreOptions({ body, answering }: { body: Body; answering: Answering }): JSX.Element | null {
  const [isOpen, setOpen] = useState(false)
  const [draft, change] = answering.draft
  const { subject, takes = [] } = body
  const open = (changes: Draft) => (): void => change(changes)
  const options: [string, () => void][] = []
  if (fits(body, { kind: 'allow', rules: [0] })) options.push([t.answer.alwaysOption, open({ mode: 'rules' })])
  if (subject.kind === 'command' && takes.includes('edit'))
    options.push([t.answer.edit, open({ mode: 'edit', command: draft.command ?? subject.command })])
  if (fits(body, { kind: 'deny', reason: '…' }))
    options.push([subject.kind === 'plan' ? t.answer.comment : t.answer.withReason, open({ mode: 'reason' })])
  if (fits(body, { kind: 'deny', stop: true }))
    options.push([t.answer.stop, () => answering.send({ kind: 'deny', stop: true })])
  if (options.length === 0) return null
  return (
    <div class="more">
      <button type="button" class="quiet" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {t.answer.more}
        <Icon name="down" />
      </button>
      {isOpen &&
        options.map(([label, choose]) => (
          <button type="button" key={label} onClick={choose} disabled={answering.action.isBusy}>
            {label}
          </button>
        ))}
    </div>
  )
}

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

export const toggled = (list: number[], item: number): number[] =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item]

interface TextBoxProps {
  label: string
  hint?: string
  value: string
  onChange(value: string): void
  isCode?: boolean
  hasFocus?: boolean
}

/** It grows with its text, so that none of it is ever out of sight. Ctrl or ⌘ with Enter submits its form. */
export function TextBox({ label, hint, value, onChange, isCode, hasFocus }: TextBoxProps): JSX.Element {
  const id = useId()
  const box = useRef<HTMLTextAreaElement>(null)
  useLayoutEffect(() => {
    if (hasFocus && navigator.userActivation?.isActive) box.current?.focus()
  }, [])
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <div class={isCode ? 'grow mono' : 'grow'} data-text={value}>
        <textarea
          id={id}
          ref={box}
          rows={1}
          value={value}
          aria-describedby={hint && `${id}-hint`}
          {...(isCode && { spellcheck: false, autocapitalize: 'off', autocorrect: 'off' })}
          onInput={(event) => onChange(event.currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key === 'Enter' && (event.metaKey || event.ctrlKey)) event.currentTarget.form?.requestSubmit()
          }}
        />
      </div>
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  )
}
