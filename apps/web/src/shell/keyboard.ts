import { go } from '../ui/routes.ts'

/** What J and K stop at, in the list of conversations and on the screen beside it. */
const stops = { nav: 'a', main: 'article[tabindex], .item, [data-row] :is(.one-line, .prompt, summary)' }

function focus(element: HTMLElement | null | undefined): void {
  element?.focus({ preventScroll: true })
  element?.scrollIntoView({ block: 'nearest' })
}

/** From no item at all, it goes to the first one that is in view. */
function step(from: Element, by: 1 | -1): void {
  const isInList = from.closest('nav') || !document.querySelector(`main :is(${stops.main})`)
  const pane = isInList ? 'nav' : 'main'
  const items = [...document.querySelectorAll<HTMLElement>(`${pane} :is(${stops[pane]})`)]
  const at = items.findLastIndex((item) => item.contains(from))
  focus(at < 0 ? items.find((item) => item.getBoundingClientRect().bottom > 0) : items[at + by])
}

const find = (selector: string): HTMLElement | null => document.querySelector(selector)

/** No single key ever answers a request. Settings lists these for the user. */
const shortcuts: Record<string, (target: Element) => void> = {
  j: (target) => step(target, 1),
  k: (target) => step(target, -1),
  h: () => focus(find('nav [aria-current]') ?? find('nav a')),
  l: () => (find('main article[data-status="waiting"][tabindex]') ?? find('main'))?.focus({ preventScroll: true }),
  r: () => focus(find('.chat-foot textarea')),
  '/': () => go('#/search'),
  Escape: () => go('#/'),
}

export function onShortcut(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey, isComposing } = event
  const target = event.target as HTMLElement
  if (ctrlKey || metaKey || altKey || isComposing || target.closest('dialog')) return
  if (target.matches('input, textarea, select')) {
    // The first Escape only leaves the box, which keeps its text.
    if (key === 'Escape') (target.closest<HTMLElement>('article, main') ?? target).focus({ preventScroll: true })
  } else if (Object.hasOwn(shortcuts, key)) {
    event.preventDefault()
    shortcuts[key]?.(target)
  }
}
