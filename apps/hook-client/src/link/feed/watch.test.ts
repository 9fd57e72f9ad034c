import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { Live } from './live.ts'
import type { Growth, Transcript } from './transcript.ts'
import { type Piece, startWatch } from './watch.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

async function watch(isTaken: () => boolean = () => true) {
  const [live, ended, pieces]: [Live, AbortController, Piece[]] = [new Live(), new AbortController(), []]
  const end = (): void => ended.abort()
  onTestFinished(end)
  let grow: (growth: Growth) => void
  const transcript: Transcript = {
    async follow(onGrowth) {
      grow = onGrowth
      return { entries: [], usage: { model: 'from the file', mode: 'plan' } }
    },
    page: async () => ({ entries: [] }),
    detail: async () => undefined,
  }
  const send = async (piece: Piece): Promise<boolean> => pieces.push(piece) > 0 && isTaken()
  await startWatch({ transcript, live, send, end, signal: ended.signal })
  return {
    live,
    pieces,
    end,
    store: (text: string) => grow({ entries: [{ kind: 'text', id: text, text }] }),
    /** What the screen shows of the text that is being written. */
    async shownAfter(ms: number) {
      await vi.advanceTimersByTimeAsync(ms)
      return pieces.findLast(({ streaming }) => streaming !== undefined)?.streaming
    },
  }
}

test('words that come close together leave in one piece, within a tenth of a second', async () => {
  const { live, pieces, shownAfter } = await watch()
  for (const text of ['One', 'One two', 'One two three']) live.setStreaming(text)
  expect(await shownAfter(100)).toBe('One two three')
  await shownAfter(10_000)
  expect(pieces.map(({ seq }) => seq)).toEqual([0, 1])
})

test('a finished text stays until its entry comes, and then goes in the same piece', async () => {
  const { live, pieces, store, shownAfter } = await watch()
  live.setStreaming('Done.')
  live.setStreaming('')
  expect(await shownAfter(300)).toBe('Done.')
  store('Done.')
  await shownAfter(100)
  expect(pieces.at(-1)).toMatchObject({ entries: [{ text: 'Done.' }], streaming: '' })
})

test('a text whose entry came first does not show twice, and one that never gets an entry goes', async () => {
  const { live, store, shownAfter } = await watch()
  store('It is done.')
  live.setStreaming('It is')
  expect(await shownAfter(100)).toBeUndefined()
  live.setStreaming('Never mind')
  expect(await shownAfter(100)).toBe('Never mind')
  live.setStreaming('')
  expect(await shownAfter(2000)).toBe('')
})

test("the adapter's usage counts for more than the transcript's", async () => {
  const { live, pieces, shownAfter } = await watch()
  live.setUsage({ model: 'live', costUsd: 1, mode: undefined })
  await shownAfter(100)
  expect(pieces.at(-1)?.usage).toEqual({ model: 'live', mode: 'plan', costUsd: 1 })
})

test('a piece that the relay did not take is sent again under its number, until the watch ends', async () => {
  const { live, pieces, end, shownAfter } = await watch(() => false)
  await shownAfter(2500)
  expect(live.isWatched).toBe(true)
  end()
  await shownAfter(10_000)
  expect([pieces.map(({ seq }) => seq), live.isWatched, vi.getTimerCount()]).toEqual([[0, 0, 0], false, 0])
})
