// A script that plays busy links and the apps that watch them, until it is stopped or a call fails.
import { randomBytes } from 'node:crypto'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { Agent } from 'undici'
import { API_ROOT, type api, type OutputOf, randomId } from '#protocol'
import { type Shot, shoot } from './load.ts'

export type Crowd = {
  origin: string
  /** Batches that are each sent again and again, `statusMs` apart. */
  statuses: Shot[]
  statusMs: number
  /** For each watched conversation, an empty batch of its link, and the device that watches. */
  watches: { batch: Shot; device: string; headers: Record<string, string> }[]
  pieceMs: number
}

const { origin, statuses, statusMs, watches, pieceMs } = (await json(process.stdin)) as Crowd
const connections = new Agent()
const send = (shot: Shot): Promise<string> => shoot(connections, { ...shot, origin } as Shot)
/** The size of a short piece of feed, once it is padded and sealed. */
const envelope = { key: randomBytes(113).toString('base64url'), box: randomBytes(2076).toString('base64url') }
const sentAt = new Map<string, number>()

async function every(ms: number, work: () => Promise<unknown>): Promise<never> {
  for (await sleep(Math.random() * ms); ; ) await Promise.all([work(), sleep(ms)])
}

/** Prints the milliseconds that each piece took. */
async function readFeed(headers: Record<string, string>, channel: string): Promise<never> {
  for (let read: string[] = []; ; ) {
    const text = await send({
      method: 'POST',
      path: `${API_ROOT}/channels/${channel}/poll`,
      headers,
      body: JSON.stringify({ read }),
    })
    read = (JSON.parse(text) as OutputOf<typeof api.readReports>).messages.map(({ id }) => id)
    for (const id of read) console.log((performance.now() - (sentAt.get(id) as number)).toFixed(1))
  }
}

async function followInbox(headers: Record<string, string>): Promise<never> {
  for (let known = { seq: 0, statusCursor: 0, linksTag: '' }; ; ) {
    const body = JSON.stringify({ ...known, known: {}, deletions: 0, wait: true })
    const text = await send({ method: 'POST', path: `${API_ROOT}/inbox`, headers, body })
    const { head, statusCursor, linksTag } = JSON.parse(text) as OutputOf<typeof api.readInbox>
    known = { seq: head.seq, statusCursor, linksTag }
  }
}

for (const shot of statuses) void every(statusMs, () => send(shot))
for (const { batch, device, headers } of watches) {
  const channel = randomId()
  void readFeed(headers, channel)
  void followInbox(headers)
  void every(pieceMs, () => {
    const report = { type: 'report', id: randomId(), device, channel, envelope }
    sentAt.set(report.id, performance.now())
    return send({ ...batch, body: JSON.stringify({ ...JSON.parse(batch.body as string), items: [report] }) })
  })
}
