import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { common } from '../language/words.ts'

/** Where the clipboard is refused, one tap on the text selects all of it. */
export function Copyable({ text }: { text: string }): JSX.Element {
  const [isCopied, setCopied] = useState(false)
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => setCopied(true),
      () => {},
    )
  return (
    <div class="copyable">
      <code>{text}</code>
      <button type="button" class="quiet" onClick={copy} onBlur={() => setCopied(false)} aria-live="polite">
        {isCopied ? common.copied : common.copy}
      </button>
    </div>
  )
}
