import { effect } from '@preact/signals'
import type { Inbox } from '../inbox/inbox.ts'
import { closeSettled, setBadge } from '../push/tidy.ts'

/** Keeps the badge, the tab's title and the notifications in step with the inbox. */
export function mirrorOutside(inbox: Inbox): void {
  let before = inbox.events.value
  effect(() => {
    const { length } = inbox.waiting.value
    setBadge(length)
    document.title = length > 0 ? `(${length}) nodbell` : 'nodbell'
    const events = inbox.events.value
    const deleted = [...before.keys()].filter((id) => !events.has(id))
    before = events
    navigator.serviceWorker?.ready
      .then((registration) => closeSettled(registration, inbox.roster.value, (id) => events.get(id), { deleted }))
      .catch(() => {})
  })
}
