import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { type Draft, hasCode, limits, prepareEvent, type Receipt, sendEvent, sendReceipt } from '#protocol'
import { describe, Problem } from '../cli/problem.ts'
import { list, readText, replaceFile } from '../home/files.ts'
import { log } from '../home/log.ts'
import type { Machine } from '../machine/machine.ts'
import { machineStateDir } from '../machine/store.ts'
import { words } from './words.ts'

export type Ending = Omit<Receipt, 'at'>

/** What the relay could not be told at the time. */
export type Queued = { notice: Draft } | { receipt: Ending; event: string }

const queueDir = (machine: Machine): string => join(machineStateDir(machine.self.id), 'queue')

/** The queue's files, oldest first. */
export const queuedFiles = (machine: Machine): string[] =>
  list(queueDir(machine)).map((name) => join(queueDir(machine), name))

/** Throws when the queue is full, so that nothing is called queued and then lost. */
export function enqueue(machine: Machine, item: Queued): void {
  const text = JSON.stringify(item)
  const sizes = queuedFiles(machine).map((file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0)
  if (sizes.length >= limits.queuedEvents || sizes.reduce((sum, size) => sum + size, text.length) > limits.queueBytes) {
    throw new Problem(words.queueFull)
  }
  const name = 'notice' in item ? `${item.notice.at}-${item.notice.id}` : `${Date.now()}-${item.event}-receipt`
  replaceFile(join(queueDir(machine), name), text, { durable: true })
}

/**
 * Sends the queue in order, and rejects at the first item that may still go through later.
 * Two processes may send the same item, which its id makes harmless.
 */
export async function flush(machine: Machine, signal: AbortSignal): Promise<void> {
  for (const file of queuedFiles(machine)) {
    try {
      const text = readText(file)
      if (text !== undefined) await send(machine, JSON.parse(text) as Queued, signal)
    } catch (error) {
      const isHopeless =
        error instanceof SyntaxError ||
        hasCode(error, 'unknown_event', 'event_deleted', 'request_closed', 'bad_request', 'too_large')
      if (!isHopeless) throw error
      log(words.droppedFromQueue(describe(error)))
    }
    rmSync(file, { force: true })
  }
}

async function send(machine: Machine, item: Queued, signal: AbortSignal): Promise<void> {
  if ('notice' in item)
    await sendEvent(machine, await prepareEvent(machine.self, { ...item.notice, late: true }), {}, signal)
  else await sendReceipt(machine, item.event, item.receipt, signal)
}
