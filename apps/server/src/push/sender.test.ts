import { lookup } from 'node:dns/promises'
import { createServer } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { listen } from '../../../../test/rigs/listen.ts'
import { systemClock } from '../system/clock.ts'
import { httpSender } from './sender.ts'

vi.mock('node:dns/promises', () => ({ lookup: vi.fn() }))
// The IPv4 address takes longer to answer than Node would give it by itself.
vi.mock('node:net', async (original) => {
  const net = await original()
  function connect(options) {
    const socket = new net.Socket()
    setTimeout(() => socket.destroyed || socket.connect(options), options.host === '127.0.0.1' ? 400 : 0)
    return socket
  }
  return { ...net, connect }
})

test('a push reaches a service over a slow link, though its other address is dead, and the connection is kept', async () => {
  const service = await listen(
    createServer((request, response) => request.resume().on('end', () => response.writeHead(201).end())),
  )
  onTestFinished(service.stop)
  vi.mocked(lookup).mockResolvedValue([
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ])
  const send = httpSender(systemClock)
  for (let n = 0; n < 2; n++) {
    expect(await send({ endpoint: `http://localhost:${service.port}/a`, headers: {}, body: Buffer.from('x') })).toEqual(
      { status: 201 },
    )
  }
  expect(lookup).toHaveBeenCalledOnce()
})
