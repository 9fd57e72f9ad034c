import { remembered } from '../ui/routes.ts'

/**
 * Scrolls a new screen to its top, and one that Back has returned to as far as it was. Its content may still be loading,
 * so this goes on until the place is reached, the user takes over, or the returned function is called.
 */
export function restoreScroll(): () => void {
  const top = remembered<number>('scroll') ?? 0
  const listening = new AbortController()
  const observer = new ResizeObserver(scroll)
  function stop(): void {
    observer.disconnect()
    listening.abort()
  }
  function scroll(): void {
    scrollTo(0, top)
    if (scrollY >= top - 1) stop()
  }
  for (const type of ['pointerdown', 'wheel', 'keydown'])
    addEventListener(type, stop, { signal: listening.signal, passive: true })
  observer.observe(document.body)
  scroll()
  return stop
}
