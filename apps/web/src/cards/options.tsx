import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { type Body, fits } from '#protocol'
import type { Draft } from '../store/drafts.ts'
import { Icon } from '../ui/icon.tsx'
import type { Answering } from './answering.ts'
import { t } from './words.ts'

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
