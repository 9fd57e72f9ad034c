import '../styles/conversation.css'
import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import { Card } from '../cards/card.tsx'
import { Facts, Origin, When } from '../cards/facts.tsx'
import { t as cardsWords } from '../cards/words.ts'
import { common } from '../language/words.ts'
import { withId } from '../store/choices.ts'
import { useSession } from '../store/session.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { ConfirmButton } from '../ui/confirm.tsx'
import { IconButton } from '../ui/icon-button.tsx'
import { Page } from '../ui/page.tsx'
import { usePaged } from '../ui/paged.tsx'
import { go } from '../ui/routes.ts'
import { Prose } from '../ui/visible.tsx'
import { t } from './words.ts'

const MOST_MUTED = 500

/** A conversation's history, newest first. */
export function ConversationScreen({ id }: { id: string }): JSX.Element {
  const { store, choices } = useSession()
  const action = useAction()
  const conversation = store.conversations.value.find(({ key }) => key === id)
  const history = (conversation?.events ?? []).filter(({ preview }) => preview.kind !== 'working' || preview.text)
  const [events, more] = usePaged(history.reverse(), 20)
  const unread = events.filter(({ preview, seen }) => preview.urgency === 'normal' && !seen)
  useEffect(() => {
    for (const event of unread) void store.markSeen(event)
  }, [unread[0]?.id])

  if (!conversation) {
    return (
      <Page title={t.inbox.conversations}>
        <p class="empty">{t.inbox.notHere.live}</p>
      </Page>
    )
  }
  const { machine, thread, context, activity } = conversation
  const isMuted = choices.preferences.value.mutedThreads.includes(thread)
  const mute = (): Promise<void> =>
    choices.changePreferences(({ mutedThreads }) => ({
      mutedThreads: withId(mutedThreads, thread, !isMuted, MOST_MUTED),
    }))
  const remove = (): Promise<void> => store.deleteConversation(conversation).then(() => go('#/'))
  return (
    <Page
      title={<Origin machine={machine} project={context.project} />}
      tools={
        <>
          <IconButton
            icon={isMuted ? 'muted' : 'bell'}
            label={t.inbox.mute}
            isPressed={isMuted}
            onClick={() => action.run(mute)}
          />
          <ConfirmButton
            icon
            label={t.inbox.deleteConversation}
            title={t.inbox.deleteConversationTitle}
            verb={common.delete}
            work={remove}
          >
            <p>{t.inbox.deleteText}</p>
          </ConfirmButton>
        </>
      }
    >
      <p class="facts inset">
        <span class="activity" data-activity={activity}>
          {t.activities[activity]}
        </span>
        <Facts context={{ ...context, subagent: undefined }} />
      </p>
      <Problem of={action.failure} />
      {events.map((event) =>
        ['working', 'ended'].includes(event.preview.kind) ? (
          <Aside key={event.id} event={event} />
        ) : (
          <Card key={event.id} event={event} />
        ),
      )}
      {more}
    </Page>
  )
}

/** A prompt, or the conversation's end. */
function Aside({ event }: { event: StoredEvent }): JSX.Element {
  const { id, preview } = event
  return (
    <a class="aside" href={`#/event/${id}`} data-kind={preview.kind}>
      <small>
        {preview.kind === 'ended' ? cardsWords.kinds.ended : cardsWords.kinds.working} · <When of={event} />
      </small>
      <Prose text={preview.text} />
    </a>
  )
}
