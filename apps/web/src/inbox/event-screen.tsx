import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import { Card } from '../cards/card.tsx'
import { t } from '../language/language.ts'
import { go } from '../shell/routes.ts'
import { useSession } from '../shell/session.ts'
import { ConfirmButton } from '../ui/confirm.tsx'
import { Icon } from '../ui/icon.tsx'
import { Page } from '../ui/page.tsx'
import { conversationKey } from './conversations.ts'

/** Where a notification lands. */
export function EventScreen({ id }: { id: string }): JSX.Element {
  const { inbox, feed } = useSession()
  const event = inbox.events.value.get(id)
  const others = inbox.waiting.value.filter((other) => other.id !== id).length
  useEffect(() => {
    if (!event) void inbox.recall(id)
    else if (event.preview.urgency !== 'high' && !event.seen) void inbox.markSeen(event)
  }, [!event])

  if (!event) {
    return (
      <Page title={t.inbox.event}>
        <p class="empty">{t.inbox.notHere[feed.link.value]}</p>
      </Page>
    )
  }
  const remove = (): Promise<void> => inbox.deleteEvent(event).then(() => go('#/'))
  return (
    <Page
      title={event.preview.request && event.preview.urgency === 'high' ? t.inbox.request : t.inbox.event}
      tools={
        <ConfirmButton icon label={t.inbox.deleteEvent} title={t.inbox.deleteEventTitle} verb={t.delete} work={remove}>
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
