import { EventEmitter, once } from 'node:events'
import { appendFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { FeedEntry } from '#protocol'
import { startMiddleman } from '../../test/rigs/middleman.ts'
import { appendTurns, textRow } from '../../test/rigs/transcript.ts'
import { amount, atMost, under } from '../measure/figures.ts'
import { peakMb, residentMb } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { openRemoted, timed } from '../stage/remote.ts'
import { startSite } from '../stage/site.ts'

const UNWATCHED_SECONDS = 5

export const row: Row = {
  title: 'the feed of a conversation with a 200 MB transcript',
  needs: ['postgres'],
  async *run(stage) {
    const site = await startSite(stage)
    const { phone } = await openAccount(site)
    const middleman = await stage.own(startMiddleman(site.relay.origin))
    const { transcript, conversation, pid, remote, ask } = await openRemoted(stage, phone, { origin: middleman.origin })
    appendTurns(transcript, 200e6)

    const [pieces, watching] = [new EventEmitter(), new AbortController()]
    const arrivalOf = async (isWanted: (entry: FeedEntry) => boolean): Promise<void> => {
      while (!(await once(pieces, 'piece', { signal: AbortSignal.timeout(30_000) }))[0].entries.some(isWanted));
    }
    const [before, peak] = [residentMb(pid), peakMb(pid)]
    const opening = await timed(1, () => {
      void remote.watch(conversation, (event) => 'piece' in event && pieces.emit('piece', event.piece), watching.signal)
      return arrivalOf(() => true)
    })
    yield amount('opening it', opening, 'ms', under(500))
    yield amount('more memory in the link, at its peak', [peak() - before], 'MB', under(20))
    const words = await timed(20, (round) => {
      appendFileSync(transcript, textRow(`Word ${round}`))
      return arrivalOf((entry) => entry.kind === 'text' && entry.text === `Word ${round}`)
    })
    yield amount('a new row to the phone', words, 'ms', under(300))
    yield amount('the detail of its first call', await timed(3, () => ask({ kind: 'detail', entry: 'call-0' })), 'ms')

    watching.abort()
    await sleep(1000)
    const calls = middleman.traffic.length
    for (let count = 0; count < 10 * UNWATCHED_SECONDS; count++) {
      appendFileSync(transcript, textRow('Unwatched'))
      await sleep(100)
    }
    const reports = middleman.traffic.slice(calls).filter(({ sent }) => sent.includes('"report"'))
    yield amount(`feed traffic in ${UNWATCHED_SECONDS} s with nobody watching`, [reports.length], 'calls', atMost(0))
  },
}
