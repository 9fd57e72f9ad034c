import { useEffect, useState } from 'preact/hooks'
import type { FeedEntry } from '#protocol'
import { hasTyped } from '../store/drafts.ts'
import { loadBody } from '../store/records.ts'
import { useSession } from '../store/session.ts'
import { type StoredEvent, statusOf } from '../store/stored-event.ts'
import { findCall } from './calls.ts'

/**
 * The requests that need no line of their own in the feed, by the id of the tool call that each asked about. Those are
 * the ones that ended in the usual way, with an answer from a device or in the terminal.
 */
export function useSettledRequests(events: StoredEvent[], entries: FeedEntry[]): Map<string, StoredEvent> {
  const { device, store } = useSession()
  const requests = events.filter(({ preview }) => preview.request)
  /** The id of the call, by the id of the request. It is undefined where the body names none. */
  const [calls, setCalls] = useState(new Map<string, string | undefined>())
  const unread = requests.filter(({ id }) => !calls.has(id))
  useEffect(() => {
    async function callOf(request: StoredEvent): Promise<[string, string | undefined]> {
      const opened = await loadBody(device, request).catch(() => undefined)
      return [request.id, opened?.known ? opened.body.entry : undefined]
    }
    if (unread.length > 0)
      void Promise.all(unread.map(callOf)).then((found) => setCalls((known) => new Map([...known, ...found])))
  }, [unread.map(({ id }) => id).join()])

  function isSettled(request: StoredEvent, call: FeedEntry): boolean {
    const decision = request.answer?.decision
    // The transcript has the command that the agent wanted, and not the edited one that ran.
    if (decision?.kind === 'allow' && decision.command !== undefined) return false
    // A yes in the terminal may have come first, and then the call has run in spite of the denial.
    if (decision?.kind === 'deny' && call.kind === 'tool' && call.state !== 'failed') return false
    return statusOf(request, store.roster.value) === (decision ? 'delivered' : 'withdrawn') && !hasTyped(request.id)
  }

  const settled = new Map<string, StoredEvent>()
  for (const request of requests.filter(({ id }) => calls.has(id))) {
    const named = calls.get(request.id)
    const call = named ? entries.find(({ id }) => id === named) : findCall(request.preview, entries)
    if (call && !settled.has(call.id) && isSettled(request, call)) settled.set(call.id, request)
  }
  return settled
}
