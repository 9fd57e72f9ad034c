import type { ComponentChildren, JSX } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { Card } from '../cards/card.tsx'
import { useSession } from '../store/session.ts'
import { statusOf } from '../store/stored-event.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { usePaged } from '../ui/paged.tsx'
import { go } from '../ui/routes.ts'
import { Brief } from './brief.tsx'
import { useTurns } from './turns.ts'
import { t } from './words.ts'

/** What needs the user: one card whole, and a line for each of the others. `otherwise` is shown when there is none. */
export function Queue({ otherwise }: { otherwise: ComponentChildren }): JSX.Element {
  const { store } = useSession()
  const { current, closed, next, choose } = useTurns()
  const [lines, more] = usePaged('waiting', next, 3)
  const action = useAction()
  const notices = store.waiting.value.filter((event) => statusOf(event, store.roster.value) === 'attention')

  // The next card takes at least the room of the one before, which puts its buttons under the same thumb.
  const place = useRef<HTMLDivElement>(null)
  const before = place.current && {
    height: place.current.offsetHeight,
    hadFocus: place.current.matches(':focus-within'),
  }
  useLayoutEffect(() => {
    if (!before || !place.current) return
    place.current.style.setProperty('--before', `${before.height}px`)
    if (before.hadFocus) place.current.querySelector('article')?.focus({ preventScroll: true })
    if (before.hadFocus && place.current.getBoundingClientRect().top < 0) scrollTo(0, 0)
  }, [current?.id])

  if (!current && closed.length === 0) return <>{otherwise}</>
  function bringUp(event: (typeof next)[number]): void {
    place.current?.querySelector('article')?.focus({ preventScroll: true })
    choose(event)
  }
  return (
    <>
      {current && (
        <div class="turn" ref={place}>
          <Card key={current.id} event={current} />
        </div>
      )}
      {closed.length + lines.length > 0 && (
        <div class="rows">
          {lines.map((event) => (
            <Brief key={event.id} event={event} onOpen={() => bringUp(event)} />
          ))}
          {closed.map((event) => (
            <Brief key={event.id} event={event} onOpen={() => go(`#/event/${event.id}`)} />
          ))}
        </div>
      )}
      {(more || notices.length > 1) && (
        <div class="adders">
          {more}
          {notices.length > 1 && (
            <button
              type="button"
              class="quiet"
              disabled={action.isBusy}
              onClick={() => action.run(() => store.dismiss(...notices))}
            >
              {t.home.dismissAll(notices.length)}
            </button>
          )}
        </div>
      )}
      <Problem of={action.failure} />
    </>
  )
}
