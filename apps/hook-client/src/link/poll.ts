// The link's one long poll: answers, instructions and changes of the roster all come through it.
import {
  api,
  backoffMs,
  type Envelope,
  isTransient,
  limits,
  type OutputOf,
  pause,
  type Roster,
  SECOND,
} from '#protocol'
import { version } from '../../../../package.json'
import type { Machine } from '../machine/machine.ts'
import type { Health } from './health.ts'

export type PollResult = Omit<OutputOf<typeof api.pollLink>, 'messages'> & { instructions: Envelope[] }

export interface Polling {
  link: string
  machine(): Promise<Machine>
  health: Health
  /**
   * Is called before each poll. `isFresh` means that this is the first poll, or the first since a failure. It returns
   * the handler for the poll's result, which resolves to true if the next poll must return at once.
   */
  expect(isFresh: boolean): (result: PollResult, roster: Roster) => Promise<boolean>
}

/** The shortest time between polls, which prevents a busy loop if the relay keeps returning at once. */
const QUICKEST_MS = 10
const REFUSED_PAUSE_MS = 30 * SECOND
/** A poll that fails after this long may have been cut by a proxy while the relay was holding it open. */
const PARKED_MS = 2 * SECOND

export async function keepPolling(
  { link, machine: machineNow, health, expect }: Polling,
  signal: AbortSignal,
): Promise<void> {
  let [seen, read]: [string[], string[]] = [[], []]
  let failures = 0
  let [isFresh, isUnsure] = [true, false]
  while (!signal.aborted) {
    const started = performance.now()
    try {
      const machine = await machineNow()
      const seq = (await machine.roster()).hashes.length
      const take = expect(isFresh)
      const input = { id: link, version, seq, seen, read, wait: !isFresh && !isUnsure }
      const { messages, ...result } = await machine.call(api.pollLink, input, signal)
      const roster = await machine.sync(result.head, signal)
      health.succeed()
      isUnsure = await take({ ...result, instructions: messages.map(({ envelope }) => envelope) }, roster)
      seen = [...seen, ...result.answers.map(({ tag }) => tag)].slice(-limits.waitingPerMachine)
      read = messages.map(({ id }) => id)
      const hadNews = isFresh || result.answers.length + messages.length > 0
      ;[failures, isFresh] = [0, false]
      await pause((hadNews ? QUICKEST_MS : 10 * QUICKEST_MS) - (performance.now() - started), signal)
    } catch (error) {
      if (signal.aborted) return
      // The next poll returns at once, and so shows whether the relay can be reached.
      const mayBeCut = !isFresh && isTransient(error) && performance.now() - started > PARKED_MS
      if (!mayBeCut) health.fail(error)
      isFresh = true
      await pause(isTransient(error) ? backoffMs(failures++) : REFUSED_PAUSE_MS, signal).catch(() => {})
    }
  }
}
