import { setTimeout as sleep } from 'node:timers/promises'
import { api, type Incoming, limits, openPreview, sendAnswer } from '#protocol'
import { payload } from '../../test/rigs/payloads.ts'
import { until } from '../../test/rigs/until.ts'
import { amount, type Figure, under } from '../measure/figures.ts'
import { interleave, quantile } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { type Member, openAccount } from '../stage/accounts.ts'
import { asAgent, type Desk, openDesk } from '../stage/desk.ts'
import { startSite } from '../stage/site.ts'
import { checkStillHolding, hold, storeRequests } from '../stage/waiting.ts'

type Tap = { printedMs: number; exitedMs: number }

async function waitingRequest(phone: Member): Promise<Incoming> {
  const record = await until('the request', async () => {
    const { changed } = await phone.call(api.readInbox, { known: {}, seq: 0, deletions: 0, wait: false })
    return changed.find(({ state }) => state === 'waiting')
  })
  return openPreview(phone.self, await phone.roster(), record)
}

/** From before the device seals its answer. */
async function tap(desk: Desk, phone: Member): Promise<Tap> {
  const hook = desk.start(desk.launcher, ['hook'], {
    input: JSON.stringify(payload('PermissionRequest.Bash')),
    env: asAgent,
  })
  const request = await waitingRequest(phone)
  // The hook's poll is under way long before any person has read the card.
  await sleep(30)
  const tapped = performance.now()
  const answering = sendAnswer(phone, request, { kind: 'allow' })
  while (hook.running && !hook.stdout) await sleep(1)
  const printedMs = performance.now() - tapped
  const { stdout } = await hook.exited
  const exitedMs = performance.now() - tapped
  await answering
  if (!stdout.includes('"allow"')) throw new Error(`The hook printed no decision: ${hook.output}`)
  return { printedMs, exitedMs }
}

export const row: Row = {
  title: 'from the tap on Allow to the decision that the real hook prints',
  needs: ['postgres'],
  async *run(stage) {
    const site = await startSite(stage)
    const { phone } = await openAccount(site)
    const near = await openDesk(stage, phone)
    const across = await openDesk(stage, phone, { origin: (await site.addReplica()).origin })

    async function* measure(load: string): AsyncIterable<Figure> {
      const taps = await interleave(
        { rounds: 100, warmUp: 3 },
        { 'one replica': () => tap(near, phone), 'two replicas': () => tap(across, phone) },
      )
      for (const [name, samples] of Object.entries(taps)) {
        const printed = samples.map(({ printedMs }) => printedMs)
        yield amount(`${load}, ${name}: p99`, [quantile(printed, 0.99)], 'ms', under(50))
        yield amount('  the median', printed, 'ms')
        yield amount(
          '  until the hook has exited, receipt sent',
          samples.map(({ exitedMs }) => exitedMs),
          'ms',
        )
      }
    }

    yield* measure('idle')
    // Spread over one turn of a poll, as machines that ask at different times are.
    const holder = await hold(stage, site.relay, await storeRequests(site), limits.pollMs)
    yield* measure('10,000 waiting')
    checkStillHolding(holder)
  },
}
