import '../styles/conversation.css'
import { Fragment, type JSX } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import { MINUTE } from '#protocol'
import { Entry } from '../cards/entry.tsx'
import { Facts } from '../cards/facts.tsx'
import { names } from '../cards/kind-words.ts'
import { Origin } from '../cards/origin.tsx'
import { moment, roughly } from '../language/time.ts'
import { common } from '../language/words.ts'
import { type Row, useLive } from '../live/live.tsx'
import { PromptText } from '../live/prompt-text.tsx'
import { setMuted } from '../store/choices.ts'
import type { Conversation } from '../store/conversations.ts'
import { readAround, useStretch } from '../store/history.ts'
import { useSession } from '../store/session.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { ConfirmButton } from '../ui/confirm.tsx'
import { IconButton } from '../ui/icon-button.tsx'
import { Page, PageHead } from '../ui/page.tsx'
import { replace, useRemembered } from '../ui/routes.ts'
import { useChatScroll } from './chat-scroll.ts'
import { Title } from './conversation-list.tsx'
import { t } from './conversation-words.ts'
import { DeletionText } from './event-screen.tsx'
import { t as inboxWords } from './words.ts'

const PAGE_EVENTS = 30
/** A conversation that is left open shows this many further events before it asks. */
const LIVE_EVENTS = 1000
/** Rows that are further apart than this have the time between them. */
const PAUSE_MS = 15 * MINUTE

/** `start` is the event to open at. Without one, it opens at the newest. */
export function ConversationScreen({ id, start }: { id: string; start: string | undefined }): JSX.Element {
  const { store, sync } = useSession()
  const conversation = store.conversations.value.find(({ key }) => key === id)
  if (conversation) return <Chat conversation={conversation} start={start} />
  return (
    <Page title={inboxWords.home.conversations}>
      <p class="empty">{inboxWords.event.notHere[sync.state.value]}</p>
    </Page>
  )
}

function Chat({ conversation, start }: { conversation: Conversation; start: string | undefined }): JSX.Element {
  const { device, store, sync } = useSession()
  const [range, setRange] = useRemembered('range', {
    anchor: start,
    older: PAGE_EVENTS,
    newer: start ? PAGE_EVENTS : LIVE_EVENTS,
  })
  const stretch = useStretch(() => readAround(device.database, conversation, range), [conversation.revision, range])
  const events = stretch?.events ?? []
  useEffect(() => {
    // With the newest event as the anchor, later ones are added below and push none out at the top.
    if (!range.anchor && events.length > 0) setRange({ ...range, anchor: events.at(-1)?.id })
    if (!document.hidden) void store.markSeen(events)
  }, [stretch, sync.state.value])

  const chat = useRef<HTMLDivElement>(null)
  const { isAtEnd, toEnd } = useChatScroll(chat, start)
  const live = useLive(conversation, events)
  const eventRows = events.flatMap((event): Row[] => {
    const { id, preview } = event
    const fromFeed = id === start ? undefined : live.rowFor(event)
    if (fromFeed === null || (preview.kind === 'working' && !preview.text)) return []
    return [{ key: id, at: preview.at, node: fromFeed ?? <EventRow event={event} isStart={id === start} /> }]
  })
  // The feed is about the newest part of the conversation, and joins only a stretch of events that reaches that far.
  const rows = [...(stretch?.hasNewer ? [] : live.rows), ...eventRows].sort((a, b) => a.at - b.at)
  const showOlder = (): void => setRange({ ...range, older: range.older * 2 })
  const isBehindFeed = !!stretch?.hasOlder && (rows[0]?.at ?? 0) < (events[0]?.preview.at ?? 0)
  useEffect(() => {
    if (isBehindFeed) showOlder()
  }, [isBehindFeed, stretch])

  return (
    <div class="chat" ref={chat}>
      <Head conversation={conversation} />
      <div class="chat-rows">
        {stretch?.hasOlder && (
          <button type="button" class="quiet" onClick={showOlder}>
            {t.older}
          </button>
        )}
        {stretch && rows.length === 0 && <p class="pause">{t.empty}</p>}
        {rows.map(({ key, at, node, isControl }, index) => (
          <Fragment key={key}>
            {!isControl && at - (rows[index - 1]?.at ?? 0) > PAUSE_MS && <p class="pause">{moment(at)}</p>}
            <div data-row={isControl ? undefined : key} data-start={key === start || undefined}>
              {node}
            </div>
          </Fragment>
        ))}
        {stretch?.hasNewer && (
          <button type="button" class="quiet" onClick={() => setRange({ ...range, newer: range.newer * 2 })}>
            {t.newer}
          </button>
        )}
        {live.foot}
      </div>
      <div class="chat-foot">
        {(!isAtEnd || stretch?.hasNewer) && (
          <span class="to-newest">
            <IconButton
              icon="down"
              label={t.toNewest}
              onClick={stretch?.hasNewer ? () => replace(`#/conversation/${conversation.key}`) : toEnd}
            />
          </span>
        )}
        {live.dock}
      </div>
    </div>
  )
}

function Head({ conversation }: { conversation: Conversation }): JSX.Element {
  const { store, choices, now } = useSession()
  const action = useAction()
  const { machine, thread, context, state, since, waiting, isScript } = conversation
  const isMuted = choices.preferences.value.mutedThreads.includes(thread)
  const span = state !== 'unknown' && roughly(now.value - since)
  const mute = (): Promise<void> => action.run(() => setMuted(choices, 'mutedThreads', thread, !isMuted))
  const remove = (): Promise<void> => store.deleteConversation(conversation).then(() => replace('#/'))
  return (
    <div class="chat-head">
      <PageHead title={<Title of={conversation} />}>
        <IconButton icon={isMuted ? 'muted' : 'bell'} label={t.mute} isPressed={isMuted} onClick={mute} />
        <ConfirmButton icon="trash" label={t.delete} title={t.deleteTitle} verb={common.delete} work={remove}>
          <DeletionText isWaiting={!!waiting?.preview.request} />
        </ConfirmButton>
      </PageHead>
      <p class="facts">
        {!isScript && (
          <a class="state" data-state={state} href={waiting && `#/event/${waiting.id}`}>
            <span>{inboxWords.states[state]}</span>
            {span && ` · ${span}`}
          </a>
        )}
        <span>
          <Origin machine={machine} project={context.project} />
        </span>
        <Facts context={{ ...context, subagent: undefined }} />
      </p>
      <Problem of={action.failure} />
    </div>
  )
}

function EventRow({ event, isStart }: { event: StoredEvent; isStart: boolean }): JSX.Element {
  const { id, preview } = event
  if (preview.kind === 'ended') return <p class="pause">{names.kinds.ended}</p>
  if (preview.kind !== 'working') return <Entry event={event} isOpen={isStart} />
  return (
    <a class="prompt" href={`#/event/${id}`}>
      <PromptText text={preview.text} />
    </a>
  )
}
