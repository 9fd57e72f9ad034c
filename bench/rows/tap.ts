import { limits } from '#protocol'
import type { Figure } from '../measure/figures.ts'
import { interleave } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { openDesk } from '../stage/desk.ts'
import { startSite } from '../stage/site.ts'
import { tap, tapFigures } from '../stage/tap.ts'
import { checkStillHolding, hold, storeRequests } from '../stage/waiting.ts'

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
      for (const [name, samples] of Object.entries(taps)) yield* tapFigures(`${load}, ${name}`, samples)
    }

    yield* measure('idle')
    // Spread over one turn of a poll, as machines that ask at different times are.
    const holder = await hold(stage, site.relay, await storeRequests(site), limits.pollMs)
    yield* measure('10,000 waiting')
    checkStillHolding(holder)
  },
}
