import type { RefObject } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'

/** Longer than it takes to stop a tap that was aimed at whatever stood here before. */
const SETTLE_MS = 400
const SLACK_PX = 12
/** Scrolling that comes this soon after a change of the layout was caused by it, as when a chat follows its end. */
const AFTER_LAYOUT_MS = 100

/**
 * False for a moment after the element has appeared or moved on the screen, or `content` has changed. The user's own
 * scrolling does not count.
 */
export function useSteady(element: RefObject<HTMLElement | null>, content?: unknown): boolean {
  const [isSteady, setSteady] = useState(false)
  useLayoutEffect(() => {
    setSteady(false)
    let place = Number.NEGATIVE_INFINITY
    let pageHeight = 0
    let laidOutAt = Number.NEGATIVE_INFINITY
    let timer: ReturnType<typeof setTimeout> | undefined
    const topOnScreen = (): number => element.current?.getBoundingClientRect().top ?? 0

    function checkPlace(): void {
      if (Math.abs(topOnScreen() - place) < SLACK_PX) return
      place = topOnScreen()
      setSteady(false)
      clearTimeout(timer)
      timer = setTimeout(() => setSteady(true), SETTLE_MS)
    }

    function onScroll(): void {
      // The scroll event may come before the observer has been told of the change that caused it.
      const isResized = document.documentElement.scrollHeight !== pageHeight
      if (isResized || performance.now() - laidOutAt < AFTER_LAYOUT_MS) checkPlace()
      else place = topOnScreen()
    }

    const observer = new ResizeObserver(() => {
      pageHeight = document.documentElement.scrollHeight
      laidOutAt = performance.now()
      checkPlace()
    })
    // A card moves only when it, or another, changes size, and so does something around it.
    for (let around = element.current; around; around = around.parentElement) observer.observe(around)
    addEventListener('scroll', onScroll, { capture: true, passive: true })
    return () => {
      observer.disconnect()
      removeEventListener('scroll', onScroll, { capture: true })
      clearTimeout(timer)
    }
  }, [content])
  return isSteady
}
