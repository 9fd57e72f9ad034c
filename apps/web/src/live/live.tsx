// The live side of a conversation's screen: the feed, this device's messages, and the controls under the thumb.
import '../styles/entry.css'
import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import type { FeedEntry } from '#protocol'
import { Markdown } from '../cards/markdown.tsx'
import type { Conversation } from '../store/conversations.ts'
import { addToDraft, dropMessage, keepMessage, type Message } from '../store/messages.ts'
import { takeReplies } from '../store/replies.ts'
import { useSession } from '../store/session.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { timesOf } from '../store/transcript.ts'
import { Dock } from './dock.tsx'
import { echoesOf, type Prompt, repeats } from './echoes.ts'
import { FeedRow } from './feed-row.tsx'
import { can, refusalText, useTarget } from './instruct.ts'
import { Older } from './older.tsx'
import { SentMessage } from './sent-message.tsx'
import { TurnEnd } from './turn-end.tsx'
import { UsageLine } from './usage.tsx'
import { useFeed, useVisible } from './use-feed.ts'
import { useMessages } from './use-messages.ts'
import { useSettledRequests } from './use-requests.ts'
import { t } from './words.ts'

export interface Row {
  key: string
  /** By the machine's clock, as an event's own time is. */
  at: number
  node: JSX.Element
  /** It moves as the feed is paged back, so the view must not hold on to it. */
  isControl?: boolean
}

export interface Live {
  /** To be merged by time with the conversation's events. */
  rows: Row[]
  /** Returns null for an event that the feed shows already, and undefined for one that should be drawn as usual. */
  rowFor(event: StoredEvent): JSX.Element | null | undefined
  /** What follows the rows: the text that is being written, and the messages that the agent does not have yet. */
  foot: JSX.Element
  dock: JSX.Element
}

export function useLive(conversation: Conversation, events: StoredEvent[]): Live {
  const target = useTarget(conversation)
  const feed = useFeed(can(conversation, 'watch') ? target : undefined)
  const messages = useMessages(conversation)
  useReplies(conversation.key)
  const { entries = [], before, streaming, usage } = feed.transcript ?? {}
  const times = timesOf(entries)
  const since = before === undefined ? 0 : (times[0] ?? 0)
  const isWorking = feed.isLive && conversation.state === 'working'

  // A feed that has stopped shows nothing after its last entry, so later events are drawn as usual.
  const isInFeed = ({ preview }: StoredEvent): boolean =>
    entries.length > 0 &&
    preview.at >= since &&
    (feed.isLive || preview.at <= (times.at(-1) ?? 0) || repeats(preview, entries.at(-1)))
  const prompts: Prompt[] = [
    ...entries.flatMap((entry, index) => (entry.kind === 'prompt' ? { ...entry, at: times[index] ?? 0 } : [])),
    ...events.flatMap((event) =>
      event.preview.kind === 'working' && !isInFeed(event) ? { ...event.preview, id: event.id } : [],
    ),
  ]
  const echoes = echoesOf(messages, prompts)
  const unechoed = messages.filter(({ id }) => ![...echoes.values()].includes(id))
  const sent = (message: Message): JSX.Element => (
    <SentMessage key={message.id} message={message} conversation={conversation} target={target} />
  )

  const settled = useSettledRequests(events, entries)
  const inCalls = new Set(entries.map(({ id, kind }) => kind === 'tool' && settled.get(id)))
  const lastFinished = events.findLast(({ preview }) => preview.kind === 'finished')
  const shared = { target, isWorking, opensFiles: can(conversation, 'files') }
  const rows: Row[] = [
    ...(before === undefined ? [] : [{ key: 'older', at: since, node: <Older feed={feed} />, isControl: true }]),
    ...entries
      .map((entry, index) => ({
        key: `entry ${entry.id}`,
        at: times[index] ?? 0,
        node: (
          <FeedRow
            {...shared}
            entry={entry}
            request={settled.get(entry.id)}
            isOwn={echoes.has(entry.id)}
            isNewSpeaker={entry.subagent !== entries[index - 1]?.subagent}
          />
        ),
      }))
      .filter((_, index) => !isOnCard(entries[index], events)),
    ...unechoed
      .filter(({ state, after }) => state === 'taken' && after >= since)
      .map((message) => ({ key: message.id, at: Math.max(message.at, message.after), node: sent(message) })),
  ]

  return {
    rows,
    rowFor(event) {
      const { kind } = event.preview
      if (inCalls.has(event)) return null
      if (!isInFeed(event)) return undefined
      if (kind === 'finished') return <TurnEnd event={event} isLatest={event === lastFinished} />
      return kind === 'working' || kind === 'said' ? null : undefined
    },
    foot: (
      <>
        {feed.isLive && streaming && (
          <div class="feed-row" data-kind="streaming" aria-busy>
            <Markdown text={streaming} />
          </div>
        )}
        {unechoed.filter(({ state }) => state !== 'taken').map(sent)}
        {feed.lost && (
          <p class="note warn" role="status">
            {feed.lost.state === 'refused' ? refusalText(feed.lost.reason) : t.feedLost}
          </p>
        )}
        <UsageLine usage={usage} />
      </>
    ),
    dock: <Dock conversation={conversation} />,
  }
}

/** The error that ends a turn is in the transcript and on a card, and the card says more about it. */
function isOnCard(entry: FeedEntry | undefined, events: StoredEvent[]): boolean {
  return entry?.kind === 'note' && events.some(({ preview }) => preview.kind === 'failed' && repeats(preview, entry))
}

/** Takes over what was typed into the conversation's notifications, now and whenever the service worker has more. */
function useReplies(key: string): void {
  const { device, store } = useSession()
  const isVisible = useVisible()
  useEffect(() => {
    void takeReplies(device.database, key, ({ conversation, state, ...message }) => {
      if (state !== 'draft') return keepMessage(conversation, { ...message, state })
      dropMessage(conversation, message)
      addToDraft(conversation, message.text)
    })
  }, [store.revision.value, isVisible])
}
