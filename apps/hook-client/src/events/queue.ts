import { existsSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import * as v from 'valibot'
import { Body, type Draft, hasCode, limits, prepareEvent, ReceiptState, sendEvent, sendReceipt } from '#protocol'
import type { Machine } from '../machine/machine.ts'
import { machineStateDir } from '../machine/store.ts'
import { list, readText, replaceFile } from '../system/files.ts'
import { log } from '../system/log.ts'
import { describe, Problem } from '../system/problem.ts'
import type { Ending } from './endings.ts'
import { words } from './words.ts'

/** What the relay could not be told at the time. */
type Queued = { notice: Draft } | { receipt: Ending; event: string }

const Queued = v.union([
  v.object({ notice: v.looseObject({ body: Body }) }),
  v.object({ event: v.string(), receipt: v.looseObject({ state: ReceiptState }) }),
])

/** Ends the name of an item that gives up its place when the queue is full. */
const SPARE = '-spare'

const queueDir = (machine: Machine): string => join(machineStateDir(machine.self.id), 'queue')

/** The queue's files, oldest first. */
export const queuedFiles = (machine: Machine): string[] =>
  list(queueDir(machine)).map((name) => join(queueDir(machine), name))

/** Throws when the queue is full and has nothing to spare, so that nothing is called queued and then lost. */
export function enqueue(machine: Machine, item: Queued, worth: 'kept' | 'spare'): void {
  const text = JSON.stringify(item)
  while (!hasRoom(machine, Buffer.byteLength(text))) {
    const [oldest] = spareFiles(machine)
    if (!oldest) throw new Problem(words.queueFull)
    rmSync(oldest, { force: true })
  }
  const name = 'notice' in item ? `${item.notice.at}-${item.notice.id}` : `${Date.now()}-${item.event}-receipt`
  replaceFile(join(queueDir(machine), worth === 'spare' ? name + SPARE : name), text, { durable: true })
}

/** A conversation's status can be spared, and only its newest is worth sending. */
export function enqueueNotice(machine: Machine, notice: Draft): void {
  const isStatus = ['working', 'ended'].includes(notice.body.subject.kind)
  enqueue(machine, { notice }, isStatus ? 'spare' : 'kept')
  if (!isStatus) return
  const statuses = spareFiles(machine).filter((file) => noticeIn(file)?.conversation === notice.conversation)
  for (const file of statuses.slice(0, -1)) rmSync(file, { force: true })
}

/** Lets the queued notices that are moot by now go out without a ring. */
export function silenceQueued(machine: Machine, isMoot: (notice: Draft) => boolean): void {
  for (const file of queuedFiles(machine)) {
    const notice = noticeIn(file)
    if (notice && isMoot(notice)) replaceFile(file, JSON.stringify({ notice: { ...notice, urgency: 'none' } }))
  }
}

/**
 * Sends the queue in order, and rejects at the first item that may still go through later.
 * Two processes may send the same item, which its id makes harmless.
 */
export async function flush(machine: Machine, signal: AbortSignal): Promise<void> {
  for (const file of queuedFiles(machine)) {
    const item = itemIn(file)
    try {
      if (item) await send(machine, item, signal)
      else if (existsSync(file)) log(words.droppedFromQueue(words.damaged))
    } catch (error) {
      if (!hasCode(error, 'unknown_event', 'event_deleted', 'request_closed', 'bad_request', 'too_large')) throw error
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

const spareFiles = (machine: Machine): string[] => queuedFiles(machine).filter((file) => file.endsWith(SPARE))

function hasRoom(machine: Machine, bytes: number): boolean {
  const sizes = queuedFiles(machine).map((file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0)
  return sizes.length < limits.queuedEvents && sizes.reduce((sum, size) => sum + size, bytes) <= limits.queueBytes
}

/** Undefined for a file that is damaged, or that another process has just sent. */
function itemIn(file: string): Queued | undefined {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Queued), readText(file))
  return parsed.success ? (parsed.output as Queued) : undefined
}

function noticeIn(file: string): Draft | undefined {
  const item = itemIn(file)
  return item && 'notice' in item ? item.notice : undefined
}
