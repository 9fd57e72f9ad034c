import { setTimeout as sleep } from 'node:timers/promises'
import { limits, MINUTE, randomId, SECOND } from '#protocol'
import { amount, under } from '../measure/figures.ts'
import { quantile } from '../measure/statistics.ts'
import { cpuMeter, residentMb } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import { openAccount, openAccounts } from '../stage/accounts.ts'
import type { Crowd } from '../stage/crowd.ts'
import { openDesk } from '../stage/desk.ts'
import { headersOf, inRotation, type Sender, sendersOf } from '../stage/events.ts'
import { fire } from '../stage/load.ts'
import { startScript } from '../stage/script.ts'
import { startSite } from '../stage/site.ts'
import { tap, tapFigures } from '../stage/tap.ts'
import { checkStillHolding, hold } from '../stage/waiting.ts'

/** In each account, the phone has its app open and watches one conversation. */
const [ACCOUNTS, LINKS_EACH, CONVERSATIONS] = [200, 10, 10]
/** Each link changes a status this often, and each watched conversation sends a piece of feed this often. */
const [STATUS_MS, PIECE_MS] = [MINUTE, SECOND]
const TAPS = 200

export const row: Row = {
  title: 'one relay on Postgres with 2,000 links, 10 conversations on each, and 200 of them watched',
  needs: ['postgres'],
  async *run(stage) {
    const site = await startSite(stage)
    const { relay } = site
    const accounts = await openAccounts(site, ACCOUNTS, LINKS_EACH)
    const senders = await sendersOf(accounts)
    const conversations = Array.from({ length: CONVERSATIONS }, () => randomId())
    const nextSender = inRotation(senders)
    await fire(relay.port, senders.length, () => {
      const { batch, status } = nextSender()
      return batch(...conversations.map(status))
    })
    const { phone } = await openAccount(site)
    const desk = await openDesk(stage, phone)

    const holder = await hold(
      stage,
      relay,
      senders.map(({ poll }) => poll),
      limits.pollMs,
    )
    const watches = accounts.map(async (account, place) => ({
      batch: (senders[place * LINKS_EACH] as Sender).batch(),
      device: account.phone.self.id,
      headers: await headersOf(account.phone),
    }))
    const input: Crowd = {
      origin: `http://127.0.0.1:${relay.port}`,
      statuses: senders.map(({ batch, status }) => batch(status(conversations[0] as string))),
      statusMs: STATUS_MS,
      watches: await Promise.all(watches),
      pieceMs: PIECE_MS,
    }
    const crowd = await startScript(stage, new URL('../stage/crowd.ts', import.meta.url), {
      input: JSON.stringify(input),
    })
    // The apps first fetch every status.
    await sleep(10 * SECOND)
    await tap(desk, phone)

    const [started, skipped] = [performance.now(), crowd.stdout.length]
    const [relayCpu, postgresCpu] = [cpuMeter(relay.pid), cpuMeter(site.postgresPid)]
    const [taps, megabytes] = [[] as number[], [] as number[]]
    while (taps.length < TAPS || performance.now() - started < limits.pollMs) {
      taps.push(await tap(desk, phone))
      megabytes.push(residentMb(relay.pid))
    }
    const share = 100 / (performance.now() - started)
    for (const script of [holder, crowd]) checkStillHolding(script)
    const pieces = crowd.stdout.slice(skipped).split('\n').slice(1, -1).map(Number)

    yield amount('resident memory, at its highest', [Math.max(...megabytes)], 'MB', under(300))
    yield* tapFigures('from the tap to the decision', taps)
    yield amount('a piece of feed through the relay: p99', [quantile(pieces, 0.99)], 'ms')
    yield amount('  the median', pieces, 'ms')
    yield amount('CPU of the relay', [relayCpu() * share], '% of a core')
    yield amount('CPU of Postgres', [postgresCpu() * share], '% of a core')
  },
}
