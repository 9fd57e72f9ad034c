import type { JSX } from 'preact'

export function CodeField(props: { label: string; value: string; onChange(value: string): void }): JSX.Element {
  return (
    <label class="field">
      <span>{props.label}</span>
      <input
        class="code-input"
        value={props.value}
        onInput={(event) => props.onChange(event.currentTarget.value)}
        placeholder="XXXX-XXXX-XXXX-XXXX-XXXX"
        autocomplete="off"
        autocapitalize="characters"
        spellcheck={false}
        required
      />
    </label>
  )
}
