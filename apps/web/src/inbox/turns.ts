import { useEffect, useRef, useState } from 'preact/hooks'
import { SECOND } from '#protocol'
import { hasTyped } from '../store/drafts.ts'
import { useSession } from '../store/session.ts'
import { isAnswerable, type StoredEvent, statusOf } from '../store/stored-event.ts'

/** A card that has closed stays whole this long, to say how it ended, and is then a line for as long again. */
const LINGER_MS = 6 * SECOND
/** A card that closed by itself keeps the next one waiting this long, so that a tap meant for it cannot hit that one. */
const HANDOVER_MS = 2.5 * SECOND

export interface Turns {
  /** The one that is shown whole. */
  current: StoredEvent | undefined
  /** Those that had their turn and have just closed, newest first. */
  closed: StoredEvent[]
  /** Those that wait for their turn. */
  next: StoredEvent[]
  choose(event: StoredEvent): void
}

/** Decides which of the waiting events is shown as the full card. Only one is shown at a time. */
export function useTurns(): Turns {
  const { store, sync, device } = useSession()
  const [, redraw] = useState({})
  const turn = useRef<{ id?: string | undefined; isChosen?: boolean }>({})
  /** The events that have had their turn, each with the time at which it was first seen closed. */
  const closedAt = useRef(new Map<string, number | undefined>()).current
  const roster = store.roster.value
  const waiting = store.waiting.value
  const now = performance.now()

  const isOwn = (event: StoredEvent): boolean => event.answer?.device === device.self.id
  const holdsText = (event: StoredEvent): boolean => !isOwn(event) && hasTyped(event.id)
  const closedFor = ({ id }: StoredEvent): number => now - (closedAt.get(id) ?? now)

  const closed: StoredEvent[] = []
  for (const [id, since = now] of closedAt) {
    const event = store.events.value.get(id)
    const isDismissed = event?.seen && event.state === 'noted'
    if (event && waiting.includes(event)) closedAt.set(id, undefined)
    else if (event && !isDismissed && (now - since < 2 * LINGER_MS || holdsText(event))) {
      // This device's answer stays in sight until its machine has confirmed it.
      closedAt.set(id, isOwn(event) && statusOf(event, roster) === 'sent' ? undefined : since)
      closed.unshift(event)
    } else closedAt.delete(id)
  }

  function keepsTurn(event: StoredEvent): boolean {
    const [first] = waiting
    if (holdsText(event)) return true
    if (closed.includes(event)) return closedFor(event) < (!first ? LINGER_MS : isOwn(event) ? 0 : HANDOVER_MS)
    return !!turn.current.isChosen || isAnswerable(event, roster) || !first || !isAnswerable(first, roster)
  }
  const holder = [...waiting, ...closed].find(({ id }) => id === turn.current.id)
  const current = holder && keepsTurn(holder) ? holder : waiting[0]
  if (current?.id !== turn.current.id) turn.current = { id: current?.id }
  // An event that closed while the app was in the background is removed without showing how it ended.
  const mayBeStale = sync.state.value === 'connecting' && !!current && waiting.includes(current) && !holdsText(current)
  if (current && mayBeStale) closedAt.delete(current.id)
  else if (current && !closedAt.has(current.id)) closedAt.set(current.id, undefined)

  useEffect(() => {
    const timer = closed.length > 0 ? setInterval(() => redraw({}), HANDOVER_MS / 4) : undefined
    return () => clearInterval(timer)
  }, [closed.length > 0])

  return {
    current,
    closed: closed.filter((event) => event !== current),
    next: waiting.filter((event) => event !== current),
    choose({ id }) {
      turn.current = { id, isChosen: true }
      redraw({})
    },
  }
}
