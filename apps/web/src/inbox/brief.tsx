import type { JSX } from 'preact'
import { Origin, When } from '../cards/facts.tsx'
import { outcomeText } from '../cards/outcome-text.ts'
import { t as cardsWords } from '../cards/words.ts'
import { lookUp } from '../language/language.ts'
import { useSession } from '../store/session.ts'
import { type StoredEvent, statusOf } from '../store/stored-event.ts'
import { withoutMarks } from '../ui/prose.ts'
import { Exact, Prose } from '../ui/visible.tsx'

/** What an event says, in one line. A command or a path has every hidden character spelled out. */
export function Gist({
  of: { kind, title, text },
}: {
  of: { kind: string; title?: string | undefined; text: string }
}): JSX.Element {
  const heading = kind === 'failed' ? (lookUp(cardsWords.failures, title) ?? title) : title
  const words = [heading, withoutMarks(kind, text)].filter(Boolean).join(' · ')
  if (kind !== 'command' && kind !== 'file') return <Prose text={words || (lookUp(cardsWords.kinds, kind) ?? '')} />
  return (
    <code>
      <Exact text={words} />
    </code>
  )
}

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
