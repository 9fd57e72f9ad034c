import { useEffect, useState } from 'preact/hooks'
import type { FeedEvent } from '#protocol'
import { remoteFor } from '../store/remotes.ts'
import { type Transcript, withPage, withPiece } from '../store/transcript.ts'
import { ask, type Target } from './instruct.ts'

export interface Feed {
  transcript: Transcript | undefined
  /** Whether the transcript is up to date, as far as this page can tell. */
  isLive: boolean
  /** Why the feed is broken for now. */
  lost: Extract<FeedEvent, { lost: unknown }>['lost'] | undefined
  loadOlder(): Promise<void>
}

export function useVisible(): boolean {
  const [isVisible, setVisible] = useState(!document.hidden)
  useEffect(() => {
    const update = (): void => setVisible(!document.hidden)
    document.addEventListener('visibilitychange', update)
    return () => document.removeEventListener('visibilitychange', update)
  }, [])
  return isVisible
}

/** Watches the target's conversation while the page is visible. Without a target, it keeps what it has seen. */
export function useFeed(target: Target | undefined): Feed {
  const [transcript, setTranscript] = useState<Transcript>()
  const [last, setLast] = useState<Feed['lost'] | 'piece'>()
  const isVisible = useVisible()
  useEffect(() => {
    setLast(undefined)
    if (!target?.conversation || !isVisible) return
    const watching = new AbortController()
    function onEvent(event: FeedEvent): void {
      setLast('lost' in event ? event.lost : 'piece')
      if ('piece' in event) setTranscript((known) => withPiece(known, event.piece))
    }
    void remoteFor(target.device, target).watch(target.conversation, onEvent, watching.signal)
    return () => watching.abort()
  }, [target?.link, target?.conversation, isVisible])

  async function loadOlder(): Promise<void> {
    const before = transcript?.before
    if (before === undefined) return
    const page = await ask(target, { kind: 'page', before })
    setTranscript((known) => known && withPage(known, before, page))
  }

  return { transcript, isLive: last === 'piece', lost: last === 'piece' ? undefined : last, loadOlder }
}
