import type { ComponentChildren, JSX } from 'preact'
import { useId, useLayoutEffect, useRef } from 'preact/hooks'
import { MINUTE } from '#protocol'
import { Problem } from './action.tsx'

export function Section(props: {
  title: string
  hint?: string
  failure?: unknown
  children: ComponentChildren
}): JSX.Element {
  return (
    <section class="group">
      <h2>{props.title}</h2>
      <div class="rows">{props.children}</div>
      <Problem of={props.failure} />
      {props.hint && <small>{props.hint}</small>}
    </section>
  )
}

interface ControlProps<Value> {
  label: string
  hint?: string | undefined
  value: Value
  disabled?: boolean | undefined
  onChange(value: Value): void
}

function Labelled({
  id,
  label,
  hint,
  children,
}: {
  id: string
  label: string
  hint?: string | undefined
  children: JSX.Element
}): JSX.Element {
  return (
    <div class="row">
      <p>
        <label for={id}>{label}</label>
        {hint && <small id={`${id}-hint`}>{hint}</small>}
      </p>
      {children}
    </div>
  )
}

export function Switch({ label, hint, value, disabled, onChange }: ControlProps<boolean>): JSX.Element {
  const id = useId()
  return (
    <Labelled id={id} label={label} hint={hint}>
      <button
        type="button"
        id={id}
        role="switch"
        aria-checked={value}
        aria-describedby={hint && `${id}-hint`}
        disabled={disabled}
        onClick={() => onChange(!value)}
      />
    </Labelled>
  )
}

export function Select<Value>({
  label,
  hint,
  value,
  options,
  onChange,
}: ControlProps<Value> & { options: [Value, string][] }): JSX.Element {
  const id = useId()
  return (
    <Labelled id={id} label={label} hint={hint}>
      <select
        id={id}
        value={options.findIndex(([option]) => option === value)}
        onChange={(event) => onChange(options[event.currentTarget.selectedIndex]?.[0] as Value)}
      >
        {options.map(([, text], index) => (
          <option key={text} value={index}>
            {text}
          </option>
        ))}
      </select>
    </Labelled>
  )
}

/** Its value is in minutes after midnight. Unless a change is being saved, it shows that value and no other. */
export function TimeOfDay({
  label,
  value,
  isSaving,
  onChange,
}: ControlProps<number> & { isSaving: boolean }): JSX.Element {
  const id = useId()
  const input = useRef<HTMLInputElement>(null)
  function showValue(): void {
    const text = new Date(value * MINUTE).toISOString().slice(11, 16)
    if (!isSaving && input.current && input.current.value !== text) input.current.value = text
  }
  useLayoutEffect(showValue, [value, isSaving])
  return (
    <Labelled id={id} label={label}>
      <input
        id={id}
        ref={input}
        type="time"
        onBlur={showValue}
        onChange={({ currentTarget }) => currentTarget.value && onChange(currentTarget.valueAsNumber / MINUTE)}
      />
    </Labelled>
  )
}
