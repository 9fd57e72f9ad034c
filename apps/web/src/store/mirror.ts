import { effect } from '@preact/signals'
import type { Store } from './store.ts'
import { closeSettled, setBadge } from './tidy.ts'

/** Keeps the badge, the tab's title and the notifications in step with the inbox. */
export function mirrorOutside(store: Store): void {
  let before = store.events.value
  effect(() => {
    const { length } = store.waiting.value
    setBadge(length)
    document.title = length > 0 ? `(${length}) nodbell` : 'nodbell'
    const events = store.events.value
    const deleted = [...before.keys()].filter((id) => !events.has(id))
    before = events
    navigator.serviceWorker?.ready
      .then((registration) => closeSettled(registration, store.roster.value, (id) => events.get(id), { deleted }))
      .catch(() => {})
  })
}
