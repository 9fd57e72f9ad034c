import type { JSX } from 'preact'
import { Origin, When } from '../cards/origin.tsx'
import { outcomeText } from '../cards/outcome-text.ts'
import { useSession } from '../store/session.ts'
import { type StoredEvent, statusOf } from '../store/stored-event.ts'
import { Gist } from './gist.tsx'

/** A card that is not shown whole just now. It has no buttons, so nothing can be allowed from it. */
export function Brief({ event, onOpen }: { event: StoredEvent; onOpen(): void }): JSX.Element {
  const { store } = useSession()
  const { id, machine, preview } = event
  const status = statusOf(event, store.roster.value)
  const outcome =
    status !== 'waiting' && status !== 'notice' && preview.request && outcomeText(event, status, store.nameOf)
  return (
    <article data-event={id} data-status={status} data-brief>
      <button type="button" class="item" onClick={onOpen}>
        <span class="clipped">
          <Gist of={preview} />
        </span>
        <When of={event} />
        <small class="clipped">
          {outcome ? (
            <>
              <strong>{outcome.title}</strong> · <span>{outcome.detail}</span>
            </>
          ) : (
            <Origin machine={machine} project={preview.context.project} />
          )}
        </small>
      </button>
    </article>
  )
}
