import { Socket } from 'node:net'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { firstToConnect } from './connect.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

/** An address that connects or fails this long after it is tried. */
function address(outcome, afterMs) {
  const socket = new Socket()
  const start = vi.fn(() => {
    if (outcome !== 'silent') setTimeout(() => socket.emit(outcome, new Error('refused')), afterMs)
    return socket
  })
  return { socket, start }
}

async function race(addresses, ms) {
  const result = firstToConnect(addresses.map(({ start }) => start)).catch((error) => error)
  await vi.advanceTimersByTimeAsync(ms)
  return Promise.race([result, 'waiting'])
}

test.each(['silent', 'error'])('a slow address still connects when the next is dead (%s)', async (outcome) => {
  const [slow, dead] = [address('connect', 900), address(outcome, 1)]
  expect(await race([slow, dead], 900)).toBe(slow.socket)
  expect(dead.socket.destroyed).toBe(true)
})

test('a silent address costs a quarter of a second, and a refusing one nothing', async () => {
  const [behindSilent, behindRefusing] = [address('connect', 10), address('connect', 10)]
  expect(await race([address('silent'), behindSilent], 260)).toBe(behindSilent.socket)
  expect(await race([address('error', 1), behindRefusing], 11)).toBe(behindRefusing.socket)
})

test('no second address is tried when the first is quick, and the cause is told when all fail', async () => {
  const spare = address('connect', 1)
  await race([address('connect', 10), spare], 1000)
  expect(spare.start).not.toHaveBeenCalled()
  expect(await race([address('error', 1), address('error', 1)], 10)).toEqual(new Error('refused'))
})
