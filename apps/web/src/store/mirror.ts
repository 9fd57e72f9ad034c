import { computed, effect } from '@preact/signals'
import { SECOND } from '#protocol'
import type { Device } from '../device/device.ts'
import type { Choices } from './choices.ts'
import type { Store } from './store.ts'
import { isCutOff, type Sync } from './sync.ts'
import { closeStale, setBadge } from './tray.ts'

/** WebKit ignores `close()` during a notification's first 30 seconds, so it is asked again until it obeys. */
const CLOSE_AGAIN_MS = 8 * SECOND

/** Keeps the badge, the tab's title and the notifications in step with the store. */
export function mirrorOutside(device: Device, store: Store, sync: Sync, choices: Choices): void {
  const count = computed(() => (isCutOff(sync.failure.value) ? 0 : store.waiting.value.length))
  effect(() => {
    setBadge(count.value)
    document.title = count.value > 0 ? `(${count.value}) nodbell` : 'nodbell'
  })

  let timer: ReturnType<typeof setTimeout> | undefined
  async function tidy(): Promise<void> {
    const registration = await navigator.serviceWorker.ready
    if (isCutOff(sync.failure.peek())) for (const shown of await registration.getNotifications()) shown.close()
    const hasClosed = await closeStale(registration, device)
    clearTimeout(timer)
    if (hasClosed) timer = setTimeout(tidySoon, CLOSE_AGAIN_MS)
  }
  // Browsers without notifications throw here, and have nothing to tidy.
  const tidySoon = (): void => void tidy().catch(() => {})
  for (const source of [store.revision, store.roster, choices.settings, sync.failure, sync.state])
    source.subscribe(tidySoon)
}
