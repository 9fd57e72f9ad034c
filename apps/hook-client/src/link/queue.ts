// What the relay has not confirmed yet, one file for each item, so that neither an outage nor a crash loses it.
import { rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import * as v from 'valibot'
import { Body, type EventDraft, limits, ReceiptState } from '#protocol'
import { machineStateDir } from '../machine/store.ts'
import { list, readText, replaceFile } from '../system/files.ts'
import { log } from '../system/log.ts'
import { Problem } from '../system/problem.ts'
import type { Ending } from './core/request.ts'
import { words } from './words.ts'

export type Queued = { notice: EventDraft } | { receipt: Ending; event: string }

const Queued = v.union([
  v.object({ notice: v.looseObject({ id: v.string(), body: Body }) }),
  v.object({ event: v.string(), receipt: v.looseObject({ state: ReceiptState }) }),
])

/** The suffix of the files that may be dropped when the queue is full. */
const SPARE = '-spare'

export const queueDir = (machine: string): string => join(machineStateDir(machine), 'queue')

/** The queue's files, oldest first. */
export const queuedFiles = (machine: string): string[] =>
  list(queueDir(machine)).map((name) => join(queueDir(machine), name))

/**
 * Returns the item's file, and the files that were dropped to make room. Only items that would not ring are dropped.
 * Throws a `Problem` when there is still no room, so that a caller never reports as queued something that was lost.
 */
export function enqueue(machine: string, item: Queued, durable: boolean): { file: string; dropped: string[] } {
  const text = JSON.stringify(item)
  const dropped: string[] = []
  while (!hasRoom(machine, Buffer.byteLength(text))) {
    const oldest = queuedFiles(machine).find((file) => file.endsWith(SPARE))
    if (!oldest) throw new Problem(words.queueFull)
    rmSync(oldest, { force: true })
    dropped.push(oldest)
  }
  const name = 'notice' in item ? `${item.notice.at}-${item.notice.id}` : `${Date.now()}-${item.event}-receipt`
  const isSpare = !('notice' in item) || ['working', 'said'].includes(item.notice.body.subject.kind)
  const file = join(queueDir(machine), isSpare ? name + SPARE : name)
  replaceFile(file, text, { durable })
  return { file, dropped }
}

/** Undefined for a file that another process has just sent, or that is damaged. A damaged one is removed. */
export function readQueued(file: string): Queued | undefined {
  const text = readText(file)
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Queued), text)
  if (parsed.success) return parsed.output as Queued
  if (text !== undefined) log(words.droppedFromQueue(words.damaged))
  rmSync(file, { force: true })
  return undefined
}

function hasRoom(machine: string, bytes: number): boolean {
  const sizes = queuedFiles(machine).map((file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0)
  return sizes.length < limits.queuedEvents && sizes.reduce((sum, size) => sum + size, bytes) <= limits.queueBytes
}
