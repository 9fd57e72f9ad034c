import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import { Card } from '../cards/card.tsx'
import { common } from '../language/words.ts'
import { conversationKey } from '../store/conversations.ts'
import { useSession } from '../store/session.ts'
import { ConfirmButton } from '../ui/confirm.tsx'
import { Icon } from '../ui/icon.tsx'
import { Page } from '../ui/page.tsx'
import { go } from '../ui/routes.ts'
import { t } from './words.ts'

/** Where a notification lands. */
export function EventScreen({ id }: { id: string }): JSX.Element {
  const { store, sync } = useSession()
  const event = store.events.value.get(id)
  const others = store.waiting.value.filter((other) => other.id !== id).length
  useEffect(() => {
    if (!event) void store.recall(id)
    else if (event.preview.urgency !== 'high' && !event.seen) void store.markSeen(event)
  }, [!event])

  if (!event) {
    return (
      <Page title={t.inbox.event}>
        <p class="empty">{t.inbox.notHere[sync.state.value]}</p>
      </Page>
    )
  }
  const remove = (): Promise<void> => store.deleteEvent(event).then(() => go('#/'))
  return (
    <Page
      title={event.preview.request && event.preview.urgency === 'high' ? t.inbox.request : t.inbox.event}
      tools={
        <ConfirmButton
          icon
          label={t.inbox.deleteEvent}
          title={t.inbox.deleteEventTitle}
          verb={common.delete}
          work={remove}
        >
          <p>{t.inbox.deleteText}</p>
        </ConfirmButton>
      }
    >
      <Card event={event} />
      <ul class="rows">
        {others > 0 && (
          <li>
            <a href="#/">
              <span>{t.inbox.othersWaiting(others)}</span>
              <Icon name="next" />
            </a>
          </li>
        )}
        <li>
          <a href={`#/conversation/${conversationKey(event)}`}>
            <span>{t.inbox.wholeConversation}</span>
            <Icon name="next" />
          </a>
        </li>
      </ul>
    </Page>
  )
}
