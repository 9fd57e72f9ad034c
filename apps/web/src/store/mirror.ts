import { computed, effect, signal } from '@preact/signals'
import { pause, SECOND } from '#protocol'
import type { Device } from '../device/device.ts'
import type { Choices } from './choices.ts'
import type { Store } from './store.ts'
import { isCutOff, type Sync } from './sync.ts'
import { closeAll, closeStale, setBadge } from './tray.ts'

/** WebKit ignores `close()` during a notification's first 30 seconds, so it is asked again until it obeys. */
const CLOSE_AGAIN_MS = 8 * SECOND

/** Keeps the badge, the tab's title and the notifications in step with the store. */
export function mirrorOutside(device: Device, store: Store, sync: Sync, choices: Choices): void {
  const count = computed(() => (isCutOff(sync.failure.value) ? 0 : store.waiting.value.length))
  effect(() => {
    setBadge(count.value)
    document.title = count.value > 0 ? `(${count.value}) nodbell` : 'nodbell'
  })

  async function tidy(): Promise<boolean> {
    const registration = await navigator.serviceWorker.ready
    if (isCutOff(sync.failure.peek())) await closeAll(registration)
    return closeStale(registration, device)
  }
  const retries = signal(0)
  effect(() => {
    // Reading these has the effect run again when one of them changes.
    void [store.revision, store.roster, choices.settings, sync.failure, sync.state, retries].map(({ value }) => value)
    const superseded = new AbortController()
    async function run(): Promise<void> {
      await pause(0, superseded.signal)
      if (!(await tidy())) return
      await pause(CLOSE_AGAIN_MS, superseded.signal)
      retries.value++
    }
    // It also ends this way in a browser without notifications, which has nothing to tidy.
    run().catch(() => {})
    return () => superseded.abort()
  })
}
