import { go } from '../ui/routes.ts'

/** j and k move between cards, / searches, Escape goes to the inbox. No single key ever answers a request. */
export function onShortcut(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey } = event
  const target = event.target as Element
  if (ctrlKey || metaKey || altKey || target.closest('input, textarea, select, dialog')) return
  if (key === 'j' || key === 'k') {
    const cards = [...document.querySelectorAll('article')]
    const next = cards[Math.max(cards.indexOf(target.closest('article') as HTMLElement) + (key === 'j' ? 1 : -1), 0)]
    next?.focus({ preventScroll: true })
    next?.scrollIntoView()
  } else if (key === '/') go('#/search')
  else if (key === 'Escape') go('#/')
  else return
  event.preventDefault()
}
