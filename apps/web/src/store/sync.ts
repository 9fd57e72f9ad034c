import { type ReadonlySignal, signal } from '@preact/signals'
import { hasCode, type NodbellError, pause } from '#protocol'
import type { Cursor } from '../device/database.ts'
import type { Device } from '../device/device.ts'
import { backfill, catchUp } from './catch-up.ts'
import type { Store } from './store.ts'

export interface Sync {
  state: ReadonlySignal<'connecting' | 'live' | 'offline'>
  /** The last failure, while the link is down. */
  failure: ReadonlySignal<unknown>
  /** Asks the relay now, in place of a poll that may have died while the device slept. */
  wake(): void
  /** As `wake`, after a time in the background, when what is shown can no longer be called live. */
  resume(): void
}

const troubles = [
  'member_removed',
  'unknown_account',
  'wrong_origin',
  'roster_forked',
  'client_too_old',
  'relay_too_old',
] as const

/** A failure that only the user or the relay's operator can end. */
export type Trouble = NodbellError & { code: (typeof troubles)[number] }
export const isTrouble = (error: unknown): error is Trouble => hasCode(error, ...troubles)

/** Keeps the inbox in step with the relay for as long as the page lives. */
export function startSync(device: Device, store: Store, start: Cursor): Sync {
  const state = signal<Sync['state']['value']>('connecting')
  const failure = signal<unknown>()
  let turn = new AbortController()
  let isFilling = false

  async function fillGaps(): Promise<void> {
    if (isFilling) return
    isFilling = true
    // A gap that fails to fill stays stored, and the next turn tries again.
    await backfill(device, store.show).catch(() => {})
    isFilling = false
  }

  async function follow(): Promise<never> {
    let cursor = start
    let wait = false
    let failures = 0
    for (;;) {
      turn = new AbortController()
      try {
        const news = await catchUp(device, cursor, wait, turn.signal)
        await store.setRoster(news.roster)
        store.show(news.changed, news.deleted)
        state.value = 'live'
        failure.value = undefined
        void fillGaps()
        // A relay that answers at once with nothing must not make this spin.
        if (wait && news.changed.length === 0) await pause(200, turn.signal).catch(() => {})
        cursor = news.cursor
        wait = !turn.signal.aborted
        failures = 0
      } catch (error) {
        wait = false
        if (turn.signal.aborted) continue
        // A proxy may cut an idle poll, so one failure says nothing yet.
        if (++failures > 1 || isTrouble(error)) {
          state.value = 'offline'
          failure.value = error
        }
        const backoffMs = isTrouble(error) ? 30_000 : Math.min(100 * 2 ** failures, 5000)
        await pause(backoffMs * (0.5 + Math.random() / 2), turn.signal).catch(() => {})
      }
    }
  }

  function resume(): void {
    if (state.value === 'live') state.value = 'connecting'
    turn.abort()
  }

  void follow()
  return { state, failure, wake: () => turn.abort(), resume }
}
