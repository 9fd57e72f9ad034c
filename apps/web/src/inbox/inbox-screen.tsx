import type { JSX } from 'preact'
import { Card } from '../cards/card.tsx'
import { common } from '../language/words.ts'
import { AddButton } from '../pairing/add-button.tsx'
import { NotificationsPrompt } from '../push/notifications-prompt.tsx'
import { Snoozed } from '../push/snoozed.tsx'
import { newsOf } from '../store/conversations.ts'
import { useSession } from '../store/session.ts'
import { IconButton } from '../ui/icon-button.tsx'
import { usePaged } from '../ui/paged.tsx'
import { Tile } from '../ui/tile.tsx'
import { useQueue } from './queue.ts'
import { t } from './words.ts'

export function InboxScreen(): JSX.Element {
  const { store, now, added } = useSession()
  const [waiting, moreWaiting] = usePaged(store.waiting.value, 20)
  const queue = useQueue(store, waiting)
  const [news, moreNews] = usePaged(newsOf(store.conversations.value, now.value), 3)
  const { length } = store.waiting.value
  const isSetUp = store.hasMachine.value
  return (
    <div class="stack">
      <h1 class="heading" aria-live="polite">
        {isSetUp ? t.inbox.needsYou : t.inbox.setUp}
        {length > 0 && <span class="count">{length}</span>}
      </h1>
      {added.value && <Added {...added.value} />}
      {queue.map((event) => (
        <Card key={event.id} event={event} />
      ))}
      {moreWaiting}
      {queue.length === 0 && isSetUp && <Calm />}
      <Snoozed />
      <NotificationsPrompt isOptional />
      {!isSetUp && (
        <Tile icon="machine" words={t.inbox.noMachine}>
          <AddButton kind="machine" isPrimary />
        </Tile>
      )}
      {news.length > 0 && <h2 class="heading">{t.inbox.news}</h2>}
      {news.map((event) => (
        <Card
          key={event.id}
          event={event}
          tool={<IconButton icon="close" label={t.inbox.markRead} onClick={() => store.markSeen(event)} />}
        />
      ))}
      {moreNews}
    </div>
  )
}

/** "All clear" is said only on the relay's word. */
function Calm(): JSX.Element {
  const link = useSession().sync.state.value
  return <Tile icon={link === 'live' ? 'check' : 'clock'} words={t.inbox.calm[link]} />
}

function Added({ name, check }: { name: string; check: string }): JSX.Element {
  const { added } = useSession()
  return (
    <section class="panel stack tight" data-pairing aria-label={t.added.check}>
      <h2>{t.added.title(name)}</h2>
      <p class="code" data-check>
        {check}
      </p>
      <small>{t.added.compare}</small>
      <button
        type="button"
        onClick={() => {
          added.value = undefined
        }}
      >
        {common.done}
      </button>
    </section>
  )
}
