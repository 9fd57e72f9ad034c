import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { type Body, fits } from '#protocol'
import { lookUp } from '../language/language.ts'
import type { AnswerDraft } from '../store/drafts.ts'
import { Icon } from '../ui/icon.tsx'
import { lazy } from '../ui/lazy.tsx'
import type { Answering } from './answering.ts'
import { SteadyButton } from './buttons.tsx'
import { t } from './words.ts'

export const Panel = lazy(async () => (await import('./panel.tsx')).Panel)

type Option = [label: string, choose: () => void]

function optionsOf(body: Body, { draft: [, change], send }: Answering): Option[] {
  const { subject, rules = [] } = body
  const open = (mode: AnswerDraft['mode']) => (): void => change({ mode })
  const isPlan = subject.kind === 'plan'
  const options: Option[] = []
  if (fits(body, { kind: 'allow', rules: [0] })) {
    const modes = rules.flatMap(({ effect, text }, index): Option[] => {
      const label = isPlan && effect === 'mode' && lookUp(t.answer.approveInto, text)
      return label ? [[label, () => send({ kind: 'allow', rules: [index] })]] : []
    })
    options.push(...modes)
    if (modes.length < rules.length) options.push([t.answer.alwaysOption, open('rules')])
  }
  if (subject.kind === 'command' && fits(body, { kind: 'allow', command: '…' }))
    options.push([t.answer.edit, open('edit')])
  if (fits(body, { kind: 'deny', reason: '…' }))
    options.push([isPlan ? t.answer.comment : t.answer.withReason, open('reason')])
  if (fits(body, { kind: 'deny', stop: true })) options.push([t.answer.stop, () => send({ kind: 'deny', stop: true })])
  return options
}

/** The answers beyond a plain allow or deny. They open below the buttons, which stay put. */
export function MoreOptions({ body, answering }: { body: Body; answering: Answering }): JSX.Element | null {
  const [isOpen, setOpen] = useState(false)
  const options = optionsOf(body, answering)
  if (options.length === 0) return null
  function toggle(): void {
    setOpen(!isOpen)
    Panel.load().catch(() => {})
  }
  return (
    <div class="more">
      <button type="button" class="quiet" aria-expanded={isOpen} onClick={toggle}>
        {t.answer.more}
        <Icon name="down" />
      </button>
      {isOpen &&
        options.map(([label, choose]) => (
          <SteadyButton key={label} onPress={choose} isBusy={answering.action.isBusy}>
            {label}
          </SteadyButton>
        ))}
    </div>
  )
}
