// A script that keeps one connection open for each request on its standard input, and repeats a request that ends.
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client } from 'undici'
import { shoot } from './load.ts'
import type { Holding } from './waiting.ts'

const { port, shots, overMs } = (await json(process.stdin)) as Holding

async function hold(shot: Holding['shots'][number]): Promise<never> {
  const client = new Client(`http://127.0.0.1:${port}`, { connectTimeout: 0, headersTimeout: 0, bodyTimeout: 0 })
  for (;;) await shoot(client, shot)
}

const started = performance.now()
for (const [index, shot] of shots.entries()) {
  const early = started + (index * overMs) / shots.length - performance.now()
  if (early > 1) await sleep(early)
  void hold(shot)
}
console.log('holding')
