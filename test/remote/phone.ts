// What the tests of feeds, files and starts share: a phone in memory that reads one conversation.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import {
  type Connection,
  type FeedEntry,
  type FeedEvent,
  type FeedPiece,
  type Instructing,
  type Order,
  type Outcome,
  openRemote,
  type ResultOf,
} from '#protocol'
import type { Desk } from '../hook/desk.ts'
import { type KnownStatus, startHook, statuses, waitForStatus } from '../rigs/machine.ts'
import { type Payload, type PayloadName, payload } from '../rigs/payloads.ts'
import { until } from '../rigs/until.ts'

export interface Watcher {
  events: FeedEvent[]
  pieces(): FeedPiece[]
  /** The transcript as the app would show it. */
  entries(): FeedEntry[]
  waitFor(wanted: (entry: FeedEntry) => unknown): Promise<FeedEntry>
  stop(): void
}

export interface Reader {
  status: KnownStatus
  send<O extends Order>(order: O, instructing?: Instructing): Promise<Outcome<ResultOf<O['kind']>>>
  /** Throws unless the link takes it. */
  ask<O extends Order>(order: O): Promise<ResultOf<O['kind']>>
  /** Why the link refuses it, or else the state of its outcome. */
  refusalOf(order: Order): Promise<string>
  /** Resolves once the newest page has come. */
  watch(): Promise<Watcher>
}

export function readerOf(phone: Connection, status: KnownStatus): Reader {
  const { machine, link, conversation } = status
  const remote = openRemote(phone, machine, link)
  const send: Reader['send'] = (order, instructing) =>
    remote.instruct(order, { conversation, timeoutMs: 60_000, onQueued: () => {}, ...instructing })
  return {
    status,
    send,
    async ask(order) {
      const outcome = await send(order)
      if (outcome.state !== 'taken') throw new Error(`The link did not take ${order.kind}: ${JSON.stringify(outcome)}`)
      return outcome.result
    },
    async refusalOf(order) {
      const outcome = await send(order)
      return outcome.state === 'refused' ? outcome.reason : outcome.state
    },
    async watch() {
      const [events, stopped]: [FeedEvent[], AbortController] = [[], new AbortController()]
      const stop = (): void => stopped.abort()
      onTestFinished(stop)
      void remote.watch(conversation, (event) => events.push(event), stopped.signal)
      const pieces = (): FeedPiece[] => events.flatMap((event) => ('piece' in event ? event.piece : []))
      function entries(): FeedEntry[] {
        const current = pieces().slice(pieces().findLastIndex(({ seq }) => seq === 0))
        return [...new Map(current.flatMap((piece) => piece.entries).map((entry) => [entry.id, entry])).values()]
      }
      await until(
        () => `the newest page, after ${JSON.stringify(events)}`,
        () => pieces().length > 0,
      )
      const waitFor: Watcher['waitFor'] = (wanted) =>
        until(
          () => `an entry with ${wanted}, among:\n${entries().map(lineOf).join('\n')}`,
          () => entries().find(wanted),
        )
      return { events, pieces, entries, waitFor, stop }
    },
  }
}

/** An entry in a few words. */
export function lineOf(entry: FeedEntry): string {
  const what =
    entry.kind === 'tool'
      ? `${entry.name} ${entry.summary} (${entry.state})`
      : `${entry.kind === 'note' ? entry.note : entry.kind}: ${entry.text ?? ''}`.trim()
  return entry.subagent ? `[${entry.subagent}] ${what}` : what
}

export interface Played extends Reader {
  session: string
  transcript: string
  hook(name: PayloadName, changes?: Partial<Payload>): Promise<void>
}

/** A conversation of Claude Code's for which the test calls the hooks and writes the transcript. */
export async function playConversation(
  { sandbox, phone }: Pick<Desk, 'sandbox' | 'phone'>,
  cwd: string = sandbox.project,
): Promise<Played> {
  const session = randomUUID()
  const transcript = join(sandbox.dir, `${session}.jsonl`)
  const known = (await statuses(phone)).map(({ conversation }) => conversation)
  async function hook(name: PayloadName, changes?: Partial<Payload>): Promise<void> {
    await startHook(sandbox, payload(name, { session_id: session, transcript_path: transcript, cwd, ...changes }))
      .exited
  }
  await hook('SessionStart.startup')
  const status = await waitForStatus(phone, ({ conversation, isOnline }) => isOnline && !known.includes(conversation))
  return { ...readerOf(phone, status), session, transcript, hook }
}
