// A device's side of instructing one link: tickets, counters, receipts and feeds.
import * as v from 'valibot'
import { type Bytes, randomId } from '../bytes.ts'
import { hasCode, NodbellError } from '../errors.ts'
import { limits } from '../limits.ts'
import { api } from '../relay/api.ts'
import type { Connection } from '../relay/connection.ts'
import { pause, retry } from '../relay/transport.ts'
import type { Assertion } from '../roster/changes.ts'
import { currentMember } from '../roster/roster.ts'
import { SECOND } from '../units.ts'
import type { FeedPiece } from './feed.ts'
import {
  type Instruction,
  type InstructionReceipt,
  instructionChallenge,
  type Report,
  sealInstruction,
  unsealReport,
} from './instruction.ts'
import { type Order, type ResultOf, results } from './orders.ts'

/** `unconfirmed` means that no receipt came, so the link may or may not have acted. */
export type Outcome<Result> =
  | { state: 'taken'; result: Result }
  | { state: 'queued' | 'unconfirmed' }
  | { state: 'refused'; reason: string; detail?: string | undefined }

export interface Instructing {
  conversation?: string | undefined
  /** Pass the same id to send a message again. */
  id?: string | undefined
  /** Asks the passkey to sign. Needed where the machine has a passkey policy and the order `steers`. */
  prove?: ((challenge: Bytes) => Promise<Assertion>) | undefined
  /** How long to wait for a receipt. */
  timeoutMs?: number | undefined
  /** With this, a `queued` receipt is reported here, and the wait for the final one goes on. */
  onQueued?: (() => void) | undefined
}

/** `lost` means that the feed is broken for now. It starts again by itself, with a piece 0. */
export type FeedEvent = { piece: FeedPiece } | { lost: Exclude<Outcome<never>, { state: 'taken' }> }

export interface Remote {
  /** Throws only where nothing was sent: `link_offline`, a failure to reach the relay, or what `prove` threw. */
  instruct<O extends Order>(order: O, instructing?: Instructing): Promise<Outcome<ResultOf<O['kind']>>>
  /** Follows a conversation until the signal ends it. Pieces come in order, and a piece 0 replaces all before it. */
  watch(conversation: string, onEvent: (event: FeedEvent) => void, signal: AbortSignal): Promise<void>
}

const RECEIPT_MS = 10 * SECOND
/** A ticket is used only for this long, which leaves time for a passkey dialog and a slow network before it expires. */
const TICKET_USE_MS = limits.ticketMs / 2
const REWATCH_MS = 2 * SECOND

export function openRemote(device: Connection, machine: string, link: string): Remote {
  const channel = randomId()
  const listen = openChannel(device, machine, channel)
  let ticket: { id: string; counter: number; at: number } | undefined
  let sending: Promise<unknown> = Promise.resolve()

  async function post(instruction: Instruction): Promise<void> {
    const roster = await device.roster()
    const recipient = currentMember(roster, machine)
    if (!recipient) throw new NodbellError('link_offline')
    const envelope = await sealInstruction(device.self, roster, recipient, instruction)
    await device.call(api.putInstruction, { id: link, machine, message: randomId(), envelope })
  }

  /** Resolves to undefined if no receipt comes before `waiting` ends. */
  function receiptOf(
    { id, ticket, counter }: Instruction,
    waiting: AbortSignal,
    onQueued?: () => void,
  ): Promise<InstructionReceipt | undefined> {
    return new Promise((resolve) => {
      let last: InstructionReceipt | undefined
      const end = (): void => {
        stop()
        resolve(last)
      }
      const stop = listen((report) => {
        if (report.type !== 'receipt') return
        if (report.instruction !== id || report.ticket !== ticket || report.counter !== counter) return
        last = report
        if (report.state === 'queued' && onQueued) onQueued()
        else end()
      })
      waiting.addEventListener('abort', end)
    })
  }

  async function nextCounter(): Promise<Pick<Instruction, 'ticket' | 'counter'>> {
    if (!ticket || Math.abs(Date.now() - ticket.at) > TICKET_USE_MS) {
      const [at, asking] = [Date.now(), { id: randomId(), link, channel, counter: 0, order: { kind: 'ticket' } }]
      const [receipt] = await Promise.all([receiptOf(asking, AbortSignal.timeout(RECEIPT_MS)), post(asking)])
      const issued = v.safeParse(results.ticket, receipt?.result)
      if (!issued.success) throw new NodbellError('link_offline')
      ticket = { id: issued.output.ticket, counter: 0, at }
    }
    return { ticket: ticket.id, counter: ++ticket.counter }
  }

  /**
   * Instructions are sent one at a time, because a link ignores one that arrives after another with a higher counter.
   */
  async function send(order: Order, id: string, instructing: Instructing): Promise<InstructionReceipt | undefined> {
    const { conversation, prove, timeoutMs = RECEIPT_MS, onQueued } = instructing
    const turn = sending.then(async () => {
      const instruction: Instruction = { id, link, channel, conversation, ...(await nextCounter()), order }
      instruction.assertion = await prove?.(await instructionChallenge(instruction))
      const receipt = receiptOf(instruction, AbortSignal.timeout(timeoutMs), onQueued)
      // Once the instruction has been sent, only the link's signed receipt is trusted to say what happened to it.
      await post(instruction).catch(() => {})
      return { receipt }
    })
    sending = turn.catch(() => {})
    return (await turn).receipt
  }

  async function instruct<O extends Order>(
    order: O,
    instructing: Instructing = {},
  ): Promise<Outcome<ResultOf<O['kind']>>> {
    const { id = randomId() } = instructing
    let receipt = await send(order, id, instructing)
    if (receipt?.reason === 'stale_ticket') {
      if (ticket?.id === receipt.ticket) ticket = undefined
      receipt = await send(order, id, instructing).catch(() => undefined)
    }
    if (receipt?.state === 'refused') return { state: 'refused', reason: receipt.reason ?? '', detail: receipt.detail }
    if (receipt?.state !== 'taken') return { state: receipt?.state ?? 'unconfirmed' }
    return { state: 'taken', result: v.parse(results[order.kind], receipt.result ?? {}) as ResultOf<O['kind']> }
  }

  /** Follows one watch, and resolves when it ends or a piece is missing. */
  async function follow(conversation: string, onEvent: (event: FeedEvent) => void, stop: AbortSignal): Promise<void> {
    const broken = new AbortController()
    const end = (): void => broken.abort()
    let [watch, seq] = [randomId(), 0]
    let asked = watch
    const unlisten = listen((report) => {
      if (report.type !== 'feed') return
      // A link that has started again answers a renewal with a new watch.
      if (report.watch === asked && watch !== asked) [watch, seq] = [asked, 0]
      if (report.watch !== watch || report.seq < seq) return
      if (report.seq > seq++) end()
      else if (!broken.signal.aborted) onEvent({ piece: report })
    })
    stop.addEventListener('abort', end)
    try {
      for (let renewing: string | undefined; !broken.signal.aborted; [renewing, asked] = [watch, randomId()]) {
        const outcome = await instruct({ kind: 'watch', watch: renewing }, { conversation, id: asked }).catch(
          () => ({ state: 'unconfirmed' }) as const,
        )
        if (outcome.state !== 'taken') return stop.aborted ? undefined : onEvent({ lost: outcome })
        await pause(limits.watchMs / 3, broken.signal).catch(() => {})
        if (seq === 0) return
      }
    } finally {
      stop.removeEventListener('abort', end)
      unlisten()
      instruct({ kind: 'unwatch', watch }, { conversation }).catch(() => {})
    }
  }

  return {
    instruct,
    async watch(conversation, onEvent, signal) {
      while (!signal.aborted) {
        const soonest = pause(REWATCH_MS, signal).catch(() => {})
        await Promise.all([follow(conversation, onEvent, signal), soonest])
      }
    },
  }
}

type Listener = (report: Report) => void

/** Returns the function that adds a listener for the machine's reports. The channel is polled only while it has one. */
function openChannel(device: Connection, machine: string, channel: string): (listener: Listener) => () => void {
  const listeners = new Set<Listener>()
  let polling: AbortController | undefined
  let idle: ReturnType<typeof setTimeout> | undefined
  let read: string[] = []

  async function readReports(signal: AbortSignal): Promise<void> {
    const { messages } = await device.call(api.readReports, { id: channel, read }, signal)
    read = messages.map(({ id }) => id)
    for (const { envelope } of messages) {
      const report = await device
        .atHead((roster) => unsealReport(device.self, roster, machine, envelope))
        .catch((error) => (hasCode(error, 'forged', 'old_head') ? undefined : Promise.reject(error)))
      if (report) for (const listener of [...listeners]) listener(report)
    }
    // This pause prevents a busy loop if the relay keeps returning at once.
    if (messages.length === 0) await pause(100)
  }

  async function poll(): Promise<void> {
    while (listeners.size > 0) {
      polling = new AbortController()
      const { signal } = polling
      await retry(() => readReports(signal), signal).catch(() => pause(SECOND, signal).catch(() => {}))
    }
    polling = undefined
  }

  return (listener) => {
    listeners.add(listener)
    clearTimeout(idle)
    if (!polling) void poll()
    return () => {
      // A browser opens only six HTTP/1 connections to a host, so the poll is stopped when its last listener leaves.
      if (listeners.delete(listener) && listeners.size === 0) idle = setTimeout(() => polling?.abort(), SECOND)
    }
  }
}
