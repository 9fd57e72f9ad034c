import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import { Card } from '../cards/card.tsx'
import { readNewest, useStretch } from '../store/history.ts'
import { useSession } from '../store/session.ts'
import { Page } from '../ui/page.tsx'
import { useRemembered } from '../ui/routes.ts'
import { t } from './conversation-words.ts'
import { t as inboxWords } from './words.ts'

const PAGE_EVENTS = 20

/** What all scripts have sent, newest first. */
export function MessagesScreen(): JSX.Element {
  const { device, store, sync } = useSession()
  const [count, setCount] = useRemembered('messages', PAGE_EVENTS)
  const senders = store.conversations.value
    .filter(({ isScript }) => isScript)
    .sort((a, b) => (b.latest?.at ?? 0) - (a.latest?.at ?? 0))
  const stretch = useStretch(
    () => readNewest(device.database, senders.slice(0, count + 1), count),
    [senders.map(({ revision }) => revision).join(), count],
  )
  useEffect(() => {
    if (document.hidden) return
    // Opening this screen is what clears the mark on Home, also for messages that are too old to be shown.
    const unread = senders.filter(({ isUnread }) => isUnread).map((sender) => readNewest(device.database, [sender], 1))
    void Promise.all([stretch, ...unread]).then((all) => store.markSeen(all.flatMap((one) => one?.events ?? [])))
  }, [stretch, sync.state.value])
  return (
    <Page title={inboxWords.home.messages}>
      {stretch?.events.length === 0 && <p class="empty">{t.noMessages}</p>}
      {stretch?.events.map((event) => (
        <Card key={event.id} event={event} />
      ))}
      {stretch?.hasOlder && (
        <button type="button" class="quiet" onClick={() => setCount(count * 2)}>
          {t.older}
        </button>
      )}
    </Page>
  )
}
