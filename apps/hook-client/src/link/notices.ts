// Notices and receipts, which outlive this process: each is in the queue on disk until the relay has it.
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { type EventDraft, hasCode, isTransient } from '#protocol'
import { noResponse } from '../machine/network.ts'
import { log } from '../system/log.ts'
import { describe, Problem } from '../system/problem.ts'
import { steadyNow } from './clock.ts'
import type { Ending } from './core/request.ts'
import { unspool, uploadSpooled } from './files/spool.ts'
import type { Delivery, Outbox, Parcel } from './outbox.ts'
import { eventParcel, receiptParcel } from './parcels.ts'
import { enqueue, type Queued, queuedFiles, readQueued } from './queue.ts'
import { words } from './words.ts'

export interface Notices {
  /** Queues and sends a notice that no caller waits for. It logs a failure, and never throws. */
  post(draft: EventDraft, holdMs: number): void
  /** For a script. Resolves to why the notice was only queued, if it was. Rejects when it was neither sent nor queued. */
  send(draft: EventDraft, patienceMs: number): Promise<unknown>
  receipt(event: string, ending: Ending): void
  /** Takes on what other processes have left in the queue. */
  adoptQueue(): void
}

export function createNotices(machine: string, outbox: Outbox): Notices {
  /** Maps each queue file to the key of its parcel in the outbox. */
  const filed = new Map<string, string>()

  function parcelOf(item: Queued, holdMs = 0): Parcel {
    if (!('notice' in item)) return receiptParcel(item.event, item.receipt)
    const { notice } = item
    const upload: Parcel['upload'] = notice.body.files && ((machine, signal) => uploadSpooled(machine, notice, signal))
    return { ...eventParcel(notice, { ringsAt: steadyNow() + holdMs }), upload }
  }

  function file(item: Queued, key: string, durable: boolean): string {
    const { file, dropped } = enqueue(machine, item, durable)
    for (const other of dropped) outbox.cancel(filed.get(other) ?? '')
    filed.set(file, key)
    return file
  }

  function forget(item: Queued, path: string | undefined, delivery: Delivery): void {
    if (path && filed.delete(path)) rmSync(path, { force: true })
    if ('notice' in item) unspool(machine, item.notice.body.files ?? [])
    const isMoot = delivery.status !== 'refused' || hasCode(delivery.error, 'unknown_event', 'event_deleted')
    if (!isMoot) log(words.droppedFromQueue(describe(delivery.error)))
  }

  function post(item: Queued, holdMs?: number): void {
    const parcel = parcelOf(item, holdMs)
    let path: string | undefined
    try {
      path = file(item, parcel.key, false)
    } catch (error) {
      log(describe(error))
      // On a full disk the item is still sent from memory. It is dropped only if the queue is full, which also bounds
      // that memory.
      if (error instanceof Problem && outbox.size() > queuedFiles(machine).length) return
    }
    void outbox.send(parcel).then((delivery) => forget(item, path, delivery))
  }

  async function send(draft: EventDraft, patienceMs: number): Promise<unknown> {
    const parcel = parcelOf({ notice: draft })
    const failed = new AbortController()
    const sending = outbox.send({ ...parcel, onDelay: (error) => failed.abort(error) })
    const impatience = AbortSignal.any([failed.signal, noResponse(patienceMs)])
    const delayed = once(impatience, 'abort').then(() => ({ status: 'delayed', error: impatience.reason }) as const)
    const first = await Promise.race([sending, delayed])
    try {
      if ('error' in first && (first.status === 'refused' || !isTransient(first.error))) throw first.error
      const path = first.status === 'delayed' ? file({ notice: draft }, parcel.key, true) : undefined
      void sending.then((delivery) => forget({ notice: draft }, path, delivery))
      return first.status === 'delayed' ? first.error : undefined
    } catch (error) {
      outbox.cancel(parcel.key)
      unspool(machine, draft.body.files ?? [])
      throw error
    }
  }

  return {
    post: (draft, holdMs) => post({ notice: draft }, holdMs),
    send,
    receipt: (event, receipt) => post({ event, receipt }),
    adoptQueue() {
      for (const path of queuedFiles(machine)) {
        const item = filed.has(path) ? undefined : readQueued(path)
        if (!item) continue
        const parcel = parcelOf('notice' in item ? { notice: { ...item.notice, late: true } } : item)
        filed.set(path, parcel.key)
        void outbox.send(parcel).then((delivery) => forget(item, path, delivery))
      }
    },
  }
}
