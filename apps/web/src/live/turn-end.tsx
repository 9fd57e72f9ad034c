import type { JSX } from 'preact'
import { useBody } from '../cards/body.ts'
import { Card } from '../cards/card.tsx'
import { names } from '../cards/kind-words.ts'
import { t as cardWords } from '../cards/words.ts'
import { duration } from '../language/time.ts'
import { hasTyped } from '../store/drafts.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Exact } from '../ui/visible.tsx'
import { ChangesLink } from './follow-ups.tsx'

/**
 * A finished turn whose message the feed already shows: how long it took, what still runs, and what is changed. The
 * changes are the whole project's, so only the latest turn shows them.
 */
export function TurnEnd({ event, isLatest }: { event: StoredEvent; isLatest: boolean }): JSX.Element {
  const { opened } = useBody(event)
  const body = opened?.known ? opened.body : undefined
  if (body?.files || hasTyped(event.id)) return <Card event={event} />
  const { durationMs, running = [], changes } = body?.subject.kind === 'finished' ? body.subject : {}
  return (
    <div class="feed-row" data-entry={event.id}>
      <p class="divider">{[names.kinds.finished, durationMs && duration(durationMs)].filter(Boolean).join(' · ')}</p>
      {running.length > 0 && (
        <small>
          {cardWords.card.running}: <Exact text={running.join(', ')} />
        </small>
      )}
      {isLatest && <ChangesLink event={event} changes={changes} />}
    </div>
  )
}
