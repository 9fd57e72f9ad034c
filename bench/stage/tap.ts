import { setTimeout as sleep } from 'node:timers/promises'
import { api, type Incoming, sendAnswer, unsealPreview } from '#protocol'
import { startHook } from '../../test/rigs/machine.ts'
import { payload } from '../../test/rigs/payloads.ts'
import { until } from '../../test/rigs/until.ts'
import { amount, type Figure, under } from '../measure/figures.ts'
import { quantile } from '../measure/statistics.ts'
import type { Member } from './accounts.ts'
import type { Desk } from './desk.ts'

async function waitingRequest(phone: Member): Promise<Incoming> {
  const record = await until('the request', async () => {
    const { changed } = await phone.call(api.readInbox, { known: {}, seq: 0, deletions: 0, wait: false })
    return changed.find(({ state }) => state === 'waiting')
  })
  return unsealPreview(phone.self, await phone.roster(), record)
}

/** The milliseconds from before the device seals its answer until the real hook has printed the decision. */
export async function tap(desk: Desk, phone: Member): Promise<number> {
  const hook = startHook(desk, payload('PermissionRequest.Bash'))
  const request = await waitingRequest(phone)
  // The link's poll is under way long before any person has read the card.
  await sleep(30)
  const tapped = performance.now()
  const answering = sendAnswer(phone, request, { kind: 'allow' })
  while (hook.running && !hook.stdout.includes('"allow"')) await sleep(1)
  const ms = performance.now() - tapped
  const [{ stdout }] = await Promise.all([hook.exited, answering])
  if (!stdout.includes('"allow"')) throw new Error(`The hook printed no decision: ${hook.output}`)
  return ms
}

export function tapFigures(name: string, taps: number[]): Figure[] {
  return [amount(`${name}: p99`, [quantile(taps, 0.99)], 'ms', under(50)), amount('  the median', taps, 'ms')]
}
