import type { RefObject } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'

/** Longer than it takes to stop a tap that was aimed at whatever stood here before. */
const SETTLE_MS = 400

/** False for a moment after the element has appeared or moved on the page. Scrolling does not count. */
export function useSteady(element: RefObject<HTMLElement | null>): boolean {
  const [isSteady, setSteady] = useState(false)
  useLayoutEffect(() => {
    let place = Number.NEGATIVE_INFINITY
    let timer: ReturnType<typeof setTimeout> | undefined
    const observer = new ResizeObserver(() => {
      const top = (element.current?.getBoundingClientRect().top ?? 0) + scrollY
      if (Math.abs(top - place) < 12) return
      place = top
      setSteady(false)
      clearTimeout(timer)
      timer = setTimeout(() => setSteady(true), SETTLE_MS)
    })
    // A card moves only when it, or one above it, changes size, and so does something around it.
    for (let around = element.current; around; around = around.parentElement) observer.observe(around)
    return () => {
      observer.disconnect()
      clearTimeout(timer)
    }
  }, [])
  return isSteady
}
