import type { ServerResponse } from 'node:http'
import { type Given, isOn } from './parameters.ts'
import { Refusal } from './refusal.ts'
import { filterOf, selectSince } from './selection.ts'
import { cacheLimits, type Entry, type Stamp, stamp, type Topics } from './topics.ts'

type Line = Entry | (Stamp & { event: 'open' | 'keepalive'; topic: string })

export interface Format {
  type: string
  encode(line: Line): string
}

export const formats = new Map<string, Format>([
  ['json', { type: 'application/x-ndjson', encode: (line) => `${JSON.stringify(line)}\n` }],
  [
    'raw',
    {
      type: 'text/plain',
      encode: (line) => `${line.event === 'message' ? line.message.replaceAll('\n', ' ') : ''}\n`,
    },
  ],
  [
    'sse',
    {
      type: 'text/event-stream',
      encode: (line) => `${line.event === 'message' ? '' : `event: ${line.event}\n`}data: ${JSON.stringify(line)}\n\n`,
    },
  ],
])

const MOST_SUBSCRIBERS = 30
const KEEPALIVE_MS = 45_000

/** Answers a poll with what the cache holds. Any other subscriber then stays, and gets each new message. */
export function subscribe(
  topics: Topics,
  names: string[],
  format: Format,
  given: Given,
  response: ServerResponse,
): void {
  const isPoll = isOn(given.poll)
  const passes = filterOf(given)
  const earlier = selectSince(topics.recent(), names, given.since ?? (isPoll ? 'all' : 'none')).filter(passes)
  if (!isPoll && topics.listeners.size >= MOST_SUBSCRIBERS) throw new Refusal('subscribers')
  response.setHeader('content-type', `${format.type}; charset=utf-8`)
  if (isPoll) return void response.end(earlier.map(format.encode).join(''))

  const write = (line: Line): void => {
    // One that has stopped reading is cut off, and can catch up with `since`.
    if (response.writableLength > 2 * cacheLimits.bytes) response.destroy()
    else response.write(format.encode(line))
  }
  const announce = (event: 'open' | 'keepalive'): void => write({ ...stamp(), event, topic: names.join(',') })
  const listener = (entry: Entry): void => {
    if (names.includes(entry.topic) && passes(entry)) write(entry)
  }
  announce('open')
  earlier.forEach(write)
  topics.listeners.add(listener)
  const keepalive = setInterval(announce, KEEPALIVE_MS, 'keepalive')
  response.on('close', () => {
    topics.listeners.delete(listener)
    clearInterval(keepalive)
  })
}
