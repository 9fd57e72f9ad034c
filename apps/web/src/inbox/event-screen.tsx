import type { JSX } from 'preact'
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks'
import { Card } from '../cards/card.tsx'
import { common } from '../language/words.ts'
import { conversationKey } from '../store/conversations.ts'
import { useSession } from '../store/session.ts'
import { isAnswerable, isEndOfTurn, needsUser } from '../store/stored-event.ts'
import { ConfirmButton } from '../ui/confirm.tsx'
import { Icon } from '../ui/icon.tsx'
import { Page } from '../ui/page.tsx'
import { go, goBack, remember, remembered, replace } from '../ui/routes.ts'
import { Brief } from './brief.tsx'
import { t } from './words.ts'

/** Where a notification lands. Once its request is answered here, the next one that waits takes its place. */
export function EventScreen({ id }: { id: string }): JSX.Element | null {
  const { store, sync, device } = useSession()
  const roster = store.roster.value
  const event = store.events.value.get(id)
  const others = store.waiting.value.filter((other) => other.id !== id)
  const previous = store.events.value.get(remembered<string>('answered') ?? '')
  // A notification that could not be decrypted leads here, whatever it is about.
  const leadsOn = !!event && isEndOfTurn(event.preview) && !event.seen
  useEffect(() => {
    if (!event) void store.recall(id)
    else if (leadsOn) replace(`#/conversation/${conversationKey(event)}`)
    else void store.markSeen([event])
  }, [!event])

  const isWaiting = !!event && needsUser(event, roster)
  const wasWaiting = useRef(false)
  useLayoutEffect(() => {
    const isJustAnswered = wasWaiting.current && event?.answer?.device === device.self.id
    wasWaiting.current = isWaiting
    const next = others.find((other) => isAnswerable(other, roster))
    if (!isJustAnswered || !next) return
    replace(`#/event/${next.id}`)
    remember('answered', id)
  }, [isWaiting])

  if (!event) {
    return (
      <Page title={t.event.title}>
        <p class="empty">{t.event.notHere[sync.state.value]}</p>
      </Page>
    )
  }
  if (leadsOn) return null
  const remove = (): Promise<void> => store.deleteEvent(event).then(() => goBack())
  return (
    <Page
      title={event.preview.request && event.preview.urgency === 'high' ? t.event.request : t.event.title}
      tools={
        <ConfirmButton
          icon="trash"
          label={t.event.delete}
          title={t.event.deleteTitle}
          verb={common.delete}
          work={remove}
        >
          <DeletionText isWaiting={isWaiting && event.preview.request} />
        </ConfirmButton>
      }
    >
      <Card event={event} />
      <div class="rows">
        {previous && <Brief event={previous} onOpen={() => go(`#/event/${previous.id}`)} />}
        {others.length > 0 && (
          <a href="#/">
            <span>{t.event.othersWaiting(others.length)}</span>
            <Icon name="next" />
          </a>
        )}
        <a href={`#/conversation/${conversationKey(event)}/${id}`}>
          <span>{t.event.wholeConversation}</span>
          <Icon name="next" />
        </a>
      </div>
    </Page>
  )
}

export function DeletionText({ isWaiting }: { isWaiting: boolean }): JSX.Element {
  return (
    <>
      <p>{t.event.deleteText}</p>
      {isWaiting && <p class="note warn">{t.event.deleteWaiting}</p>}
    </>
  )
}
