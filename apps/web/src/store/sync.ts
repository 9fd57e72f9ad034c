import { effect, type ReadonlySignal, signal } from '@preact/signals'
import { backoffMs, hasCode, type NodbellError, pause, SECOND } from '#protocol'
import type { Device } from '../device/device.ts'
import { catchUp, fillGap } from './catch-up.ts'
import type { Store } from './store.ts'

export interface Sync {
  state: ReadonlySignal<'connecting' | 'live' | 'offline'>
  /** The last failure, while it is offline. */
  failure: ReadonlySignal<unknown>
  /** Asks the relay now, in place of a poll that may have died while the device slept. */
  wake(): void
  /** As `wake`, after a time in the background, when what is shown can no longer be called live. */
  resume(): void
  /** Resolves once a read of the relay that began after this call is shown. It waits through an outage. */
  refresh(): Promise<void>
}

const troubles = [
  'member_removed',
  'unknown_account',
  'wrong_origin',
  'no_public_url',
  'roster_forked',
  'client_too_old',
  'relay_too_old',
] as const

/** A failure that only the user or the relay's operator can end. */
export type Trouble = NodbellError & { code: (typeof troubles)[number] }
export const isTrouble = (error: unknown): error is Trouble => hasCode(error, ...troubles)

/** The relay says that this device is no longer a member, so nothing on it can be answered. */
export const isCutOff = (error: unknown): boolean => hasCode(error, 'member_removed', 'unknown_account')

/** What was stored is trusted for this long while the relay has not answered. After that, live states are not known. */
const GRACE_MS = 3 * SECOND
const TROUBLE_PAUSE_MS = 20 * SECOND

/** Keeps the store in step with the relay for as long as the page lives. */
export function startSync(device: Device, store: Store): Sync {
  const state = signal<Sync['state']['value']>('connecting')
  const failure = signal<unknown>()
  const listeners = new Set<() => void>()
  let turn = new AbortController()
  let isFilling = false

  effect(() => {
    if (state.value !== 'connecting') {
      store.isInTouch.value = state.value === 'live'
      return
    }
    const timer = setTimeout(() => {
      store.isInTouch.value = false
    }, GRACE_MS)
    return () => clearTimeout(timer)
  })

  async function fillGaps(): Promise<void> {
    if (isFilling) return
    isFilling = true
    try {
      while (await fillGap(device)) await store.refresh()
    } catch {
      // The gap stays stored, and the next turn tries again.
    }
    isFilling = false
  }

  async function follow(): Promise<never> {
    let wait = false
    let failures = 0
    for (;;) {
      turn = new AbortController()
      const { signal } = turn
      const served = [...listeners]
      try {
        const progress = await catchUp(device, wait, signal)
        await store.refresh()
        failures = 0
        if (progress === 'overtaken') {
          wait = false
          continue
        }
        state.value = 'live'
        failure.value = undefined
        for (const listener of served) if (listeners.delete(listener)) listener()
        void fillGaps()
        // A relay that answers at once with nothing must not make this spin.
        if (wait && progress === 'nothing') await pause(200, signal).catch(() => {})
        wait = !signal.aborted
      } catch (error) {
        wait = false
        if (signal.aborted) continue
        // A proxy may cut an idle poll, so one failure says nothing yet.
        if (++failures > 1 || isTrouble(error)) {
          state.value = 'offline'
          failure.value = error
        }
        await pause(isTrouble(error) ? TROUBLE_PAUSE_MS : backoffMs(failures), signal).catch(() => {})
      }
    }
  }

  const wake = (): void => turn.abort()
  void follow()
  return {
    state,
    failure,
    wake,
    resume() {
      if (state.value === 'live') state.value = 'connecting'
      wake()
    },
    refresh: () =>
      new Promise((resolve) => {
        listeners.add(resolve)
        wake()
      }),
  }
}
