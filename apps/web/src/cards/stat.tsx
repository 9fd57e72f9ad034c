import type { JSX } from 'preact'

/** Counts of the lines that a change adds and removes. */
export function Stat({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span class="stat">
      <span class="added">+{added}</span> <span class="removed">−{removed}</span>
    </span>
  )
}
