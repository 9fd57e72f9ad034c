import type { JSX } from 'preact'
import { common } from '../language/words.ts'
import { useRemembered } from './routes.ts'

/** The first items of a long list, and a button that brings more. `name` tells it from the screen's other lists. */
export function usePaged<Item>(name: string, items: Item[], step: number): [Item[], JSX.Element | false] {
  const [count, setCount] = useRemembered(name, step)
  const more = items.length > count && (
    <button type="button" class="quiet" onClick={() => setCount(Math.max(count * 2, count + 20))}>
      {common.showMore(items.length - count)}
    </button>
  )
  return [items.slice(0, count), more]
}
