import { useEffect, useRef, useState } from 'preact/hooks'
import type { Store } from '../store/store.ts'
import { type StoredEvent, statusOf } from '../store/stored-event.ts'

/** How long a card that has closed stays, to say how it ended. */
const LINGER_MS = 10_000
/** After this long without one of these, no finger is on its way to a button. */
const IDLE_MS = 20_000
const signsOfLife = ['pointerdown', 'pointermove', 'keydown', 'scroll']

/**
 * The cards on top of the inbox, in places that hold still: a new one joins at the end, and one that has closed leaves
 * only when no open one is below it, or when nobody is using the page.
 */
export function useQueue(store: Store, shown: StoredEvent[]): StoredEvent[] {
  const order = useRef<string[]>([])
  const [, redraw] = useState({})
  const waiting = store.waiting.value.map(({ id }) => id)
  order.current = [...new Set([...order.current, ...shown.map(({ id }) => id)])]
  // A dismissed card leaves at once: the finger that could be misled has just pressed it.
  const cards = order.current
    .flatMap((id) => store.events.value.get(id) ?? [])
    .filter(({ seen, state }) => !(seen && state === 'noted'))
  const open = cards
    .filter((event) => waiting.includes(event.id) || statusOf(event, store.roster.value) === 'sent')
    .map(({ id }) => id)

  useEffect(() => {
    function keep(ids: string[]): void {
      order.current = ids
      redraw({})
    }
    const timer = setTimeout(
      () => keep(order.current.slice(0, order.current.indexOf(open.at(-1) ?? '') + 1)),
      LINGER_MS,
    )
    const sweep = (): void => keep(open)
    let idle = setTimeout(sweep, IDLE_MS)
    function postpone(): void {
      clearTimeout(idle)
      idle = setTimeout(sweep, IDLE_MS)
    }
    const listening = new AbortController()
    const { signal } = listening
    document.addEventListener('visibilitychange', sweep, { signal })
    for (const type of signsOfLife) addEventListener(type, postpone, { signal, passive: true })
    return () => {
      clearTimeout(timer)
      clearTimeout(idle)
      listening.abort()
    }
  }, [open.join()])
  return cards
}
