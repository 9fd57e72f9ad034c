import type { JSX } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import { Problem, useAction } from '../ui/action.tsx'
import type { Feed } from './use-feed.ts'
import { t } from './words.ts'

/** Loads the page before the first entry, when it is pressed or when the user scrolls up to it. */
export function Older({ feed }: { feed: Feed }): JSX.Element {
  const action = useAction()
  const button = useRef<HTMLButtonElement>(null)
  const load = (): Promise<void> => action.run(feed.loadOlder)
  useEffect(() => {
    if (!button.current || action.failure || action.isBusy) return
    const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && load())
    observer.observe(button.current)
    return () => observer.disconnect()
  }, [feed.transcript?.before, action.isBusy])
  return (
    <div class="stack tight">
      <button type="button" class="quiet" ref={button} disabled={action.isBusy} onClick={load}>
        {t.earlier}
      </button>
      <Problem of={action.failure} />
    </div>
  )
}
