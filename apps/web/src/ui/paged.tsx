import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { common } from '../language/words.ts'

/** The first items of a long list, and a button that brings more. */
export function usePaged<Item>(items: Item[], step: number): [Item[], JSX.Element | false] {
  const [count, setCount] = useState(step)
  const more = items.length > count && (
    <button type="button" class="quiet" onClick={() => setCount(count * 2)}>
      {common.showMore(items.length - count)}
    </button>
  )
  return [items.slice(0, count), more]
}
