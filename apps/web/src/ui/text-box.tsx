import type { JSX } from 'preact'
import { useId, useLayoutEffect, useRef } from 'preact/hooks'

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
