import type { RefObject } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { remember, remembered } from '../ui/routes.ts'

/** What the view holds still while the conversation grows: its end, or one row at a distance from the top. */
type Pin = 'end' | { row: string; top: number; isOpened?: boolean }

/** This close to the end counts as being there. */
const NEAR_PX = 48

/**
 * Keeps a chat at its newest row until the user scrolls up, and from then on keeps the rows in view where they are.
 * It opens at the row `start` if there is one, and where it was after Back. Rows have a `data-row`.
 */
export function useChatScroll(
  chat: RefObject<HTMLElement | null>,
  start: string | undefined,
): { isAtEnd: boolean; toEnd(): void } {
  const pin = useRef<Pin>(remembered<Pin>('pin') ?? (start ? { row: start, top: innerHeight / 4 } : 'end'))
  const [isAtEnd, setAtEnd] = useState(pin.current === 'end')

  useLayoutEffect(() => {
    const element = chat.current as HTMLElement
    let ownScroll = Number.NaN
    let height = 0
    let requestBottom = Number.NaN
    const isNearEnd = (): boolean => document.documentElement.scrollHeight - scrollY - innerHeight < NEAR_PX

    /** Rows that arrive below a waiting request must not pull its buttons from under a finger. */
    function holdsRequest(): boolean {
      const bottom =
        element.querySelector('article[data-status="waiting"]')?.getBoundingClientRect().bottom ?? Number.NaN
      const isUnmoved = Math.abs(bottom + scrollY - requestBottom) < 1
      requestBottom = bottom + scrollY
      return isUnmoved && bottom > 0 && bottom <= innerHeight
    }

    function applyPin(): void {
      const held = pin.current
      if (held !== 'end') {
        const row = element.querySelector(`[data-row="${CSS.escape(held.row)}"]`)
        if (row) scrollBy(0, row.getBoundingClientRect().top - held.top)
        if (held.isOpened) row?.scrollIntoView({ block: 'nearest' })
      } else if (!holdsRequest()) scrollTo(0, document.documentElement.scrollHeight)
      ownScroll = scrollY
      height = element.offsetHeight
      setAtEnd(isNearEnd())
    }

    function pinTo(row: Element | null | undefined, isOpened = false): void {
      const key = row?.getAttribute('data-row')
      pin.current = row && key ? { row: key, top: row.getBoundingClientRect().top, isOpened } : 'end'
      remember('pin', pin.current)
    }

    function onScroll(): void {
      // A chat that has shrunk is scrolled by the browser, and that is not the user's doing either.
      if (Math.abs(scrollY - ownScroll) < 1 || element.offsetHeight < height) return
      ownScroll = Number.NaN
      const rows = isNearEnd() ? [] : [...element.querySelectorAll('[data-row]')]
      pinTo(rows.find((row) => row.getBoundingClientRect().bottom > innerHeight / 4) ?? rows.at(-1))
      setAtEnd(isNearEnd())
    }

    /** A row that is opened grows downwards from where it was tapped, and moves up only to stay in view. */
    function onClick({ target }: Event): void {
      const opener = (target as Element).closest('[aria-expanded="false"], summary')
      if (opener && !opener.closest('[data-status="waiting"]')) pinTo(opener.closest('[data-row]'), true)
    }

    applyPin()
    const observer = new ResizeObserver(applyPin)
    observer.observe(element)
    const listening = new AbortController()
    const { signal } = listening
    addEventListener('scroll', onScroll, { signal, passive: true })
    addEventListener('resize', applyPin, { signal })
    element.addEventListener('click', onClick, { signal, capture: true })
    return () => {
      observer.disconnect()
      listening.abort()
    }
  }, [])

  return { isAtEnd, toEnd: () => scrollTo(0, document.documentElement.scrollHeight) }
}
