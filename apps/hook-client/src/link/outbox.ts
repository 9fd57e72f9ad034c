// Sends pending items to the relay in batches, and retries until the relay has accepted or refused each one.
import {
  api,
  type BatchItem,
  backoffMs,
  codedError,
  hasCode,
  headOf,
  isTransient,
  limits,
  type Roster,
  retry,
  SECOND,
} from '#protocol'
import type { Machine } from '../machine/machine.ts'
import { noResponse } from '../machine/network.ts'
import { steadyNow } from './clock.ts'
import type { Health } from './health.ts'

export interface Parcel {
  /** A later parcel with the same key takes this one's place. */
  key: string
  /** The event that it is about, if any. */
  event?: string
  /** Somebody waits for it, so it goes ahead of a backlog. */
  isUrgent?: boolean
  /** Sends the files that must be at the relay before it. Other parcels do not wait for that. */
  upload?: ((machine: Machine, signal: AbortSignal) => Promise<void>) | undefined
  /** Is called for each try. `isLate` says that an earlier one failed. */
  seal(machine: Machine, roster: Roster, isLate: boolean): Promise<BatchItem>
  /** Is told when a try has failed and another will follow. */
  onDelay?(error: unknown): void
}

/** `error` is why the relay will never take it. `dropped` means that it was cancelled or replaced first. */
export type Delivery = { status: 'taken' | 'dropped' } | { status: 'refused'; error: unknown }

export interface Outbox {
  send(parcel: Parcel): Promise<Delivery>
  cancel(key: string): void
  /** Whether something about this event has yet to be sent. */
  concerns(event: string): boolean
  size(): number
  /** Resolves to whether the outbox was empty within that time. */
  drain(withinMs: number): Promise<boolean>
  /** Ends the pause between two tries, because the relay is known to be back. */
  wake(): void
  stop(): void
}

interface Entry {
  parcel: Parcel
  isLate: boolean
  /** When its uploaded files expire at the relay. It is 0 during the upload. */
  uploadedUntil?: number
  resolve(delivery: Delivery): void
}

/** The time-out for a small call, after which its connection is assumed to be dead. A large call gets longer. */
const CALL_MS = 10 * SECOND
const SLOWEST_BYTES_PER_MS = 50
/** The pause between tries after an error that only a person can fix, such as a wiped relay. */
const REFUSED_PAUSE_MS = 60 * SECOND

export function createOutbox(link: string, machineNow: () => Promise<Machine>, health: Health): Outbox {
  const entries = new Map<string, Entry>()
  const drained = new Set<() => void>()
  const stopped = new AbortController()
  let isSending = false
  let timer: NodeJS.Timeout | undefined
  let failures = 0
  let mostItems: number = limits.batchItems

  function settle(entry: Entry, delivery: Delivery): void {
    if (entries.get(entry.parcel.key) === entry) entries.delete(entry.parcel.key)
    entry.resolve(delivery)
  }

  function delay(entry: Entry, error: unknown): void {
    entry.isLate = true
    entry.parcel.onDelay?.(error)
  }

  /**
   * Files are uploaded again after a long outage, because the relay keeps a file without its event for only a few
   * minutes.
   */
  function isReady(entry: Entry): boolean {
    const { parcel, uploadedUntil } = entry
    if (!parcel.upload || steadyNow() < (uploadedUntil ?? 0)) return true
    if (uploadedUntil !== 0) void upload(entry, parcel.upload)
    return false
  }

  async function upload(entry: Entry, send: NonNullable<Parcel['upload']>): Promise<void> {
    entry.uploadedUntil = 0
    const attempt = async (): Promise<void> => {
      if (entries.get(entry.parcel.key) === entry) await send(await machineNow(), stopped.signal)
    }
    try {
      await retry(attempt, stopped.signal, (error) => delay(entry, error))
      entry.uploadedUntil = steadyNow() + limits.fileMs / 2
    } catch (error) {
      if (!stopped.signal.aborted) settle(entry, { status: 'refused', error })
    }
    void run()
  }

  const ready = (): Entry[] => [...entries.values()].filter(isReady)

  async function pack(
    machine: Machine,
    roster: Roster,
  ): Promise<{ batch: Entry[]; items: BatchItem[]; bytes: number }> {
    const waiting = ready().sort((a, b) => Number(!a.parcel.isUrgent) - Number(!b.parcel.isUrgent))
    const packed = { batch: [] as Entry[], items: [] as BatchItem[], bytes: 0 }
    for (const entry of waiting.slice(0, mostItems)) {
      try {
        const item = await entry.parcel.seal(machine, roster, entry.isLate)
        const bytes = packed.bytes + JSON.stringify(item).length
        if (packed.items.length > 0 && bytes > limits.bodyBytes) break
        packed.batch.push(entry)
        packed.items.push(item)
        packed.bytes = bytes
      } catch (error) {
        if (isTransient(error)) throw error
        settle(entry, { status: 'refused', error })
      }
    }
    return packed
  }

  /** Resolves to whether every item of the call is settled. */
  async function sendBatch(machine: Machine, roster: Roster): Promise<boolean> {
    const { batch, items, bytes } = await pack(machine, roster)
    if (items.length === 0) return true
    const signal = AbortSignal.any([stopped.signal, noResponse(CALL_MS + bytes / SLOWEST_BYTES_PER_MS)])
    const { results } = await machine
      .call(api.sendBatch, { id: link, head: headOf(roster), items }, signal)
      .catch((error) => {
        if (!hasCode(error, 'too_large', 'bad_request')) throw error
        // A proxy may have a lower size limit than the relay. Items are now sent one at a time, so that one bad item
        // does not fail the others.
        mostItems = 1
        return { results: items.length === 1 ? [error.code] : [] }
      })
    if (results.length === 0) return true
    let isWhole = true
    for (const [index, entry] of batch.entries()) {
      const code = results[index]
      const error = code === null ? undefined : codedError(code ?? 'not_a_relay')
      const followsItsEvent = hasCode(error, 'unknown_event') && entries.has(`event ${entry.parcel.event}`)
      if (isTransient(error) || followsItsEvent) {
        delay(entry, error)
        isWhole = false
      } else settle(entry, error ? { status: 'refused', error } : { status: 'taken' })
    }
    return isWhole
  }

  async function tryOnce(): Promise<number> {
    try {
      const machine = await machineNow()
      const isWhole = await health.during(machine.atHead((roster) => sendBatch(machine, roster), stopped.signal))
      failures = isWhole ? 0 : failures + 1
      return isWhole ? 0 : backoffMs(failures)
    } catch (error) {
      // A keep-alive connection may have been closed in the meantime, so the first failure is retried at once and not
      // reported.
      if (failures++ === 0 && hasCode(error, 'unreachable')) return 0
      health.fail(error)
      for (const entry of entries.values()) delay(entry, error)
      return isTransient(error) ? backoffMs(failures) : REFUSED_PAUSE_MS
    }
  }

  async function run(): Promise<void> {
    if (isSending || stopped.signal.aborted) return
    isSending = true
    clearTimeout(timer)
    // Waits one tick, so that everything that the same step sends goes into one batch.
    await new Promise(setImmediate)
    let pauseMs = 0
    while (ready().length > 0 && pauseMs === 0 && !stopped.signal.aborted) pauseMs = await tryOnce()
    isSending = false
    if (entries.size > 0) {
      if (!stopped.signal.aborted && pauseMs > 0) timer = setTimeout(run, pauseMs)
      return
    }
    mostItems = limits.batchItems
    for (const resolve of drained) resolve()
  }

  function cancel(key: string): void {
    const entry = entries.get(key)
    if (entry) settle(entry, { status: 'dropped' })
  }

  return {
    send: (parcel) =>
      new Promise((resolve) => {
        cancel(parcel.key)
        entries.set(parcel.key, { parcel, isLate: false, resolve })
        void run()
      }),
    cancel,
    concerns: (event) => [...entries.values()].some(({ parcel }) => parcel.event === event),
    size: () => entries.size,
    drain: (withinMs) =>
      new Promise((resolve) => {
        const end = (): void => {
          clearTimeout(deadline)
          drained.delete(end)
          resolve(entries.size === 0)
        }
        const deadline = setTimeout(end, entries.size === 0 ? 0 : withinMs)
        drained.add(end)
      }),
    wake: () => void (entries.size > 0 && run()),
    stop() {
      stopped.abort()
      clearTimeout(timer)
    },
  }
}
