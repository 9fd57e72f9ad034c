import { startSink } from '../baselines/shell-hook.ts'
import { interleave } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { startEmbeddedSite, startSite } from '../stage/site.ts'
import { growth, type Timings } from './growth.ts'
import { addStatuses, fill, type Size, sizes } from './sizes.ts'
import { tour } from './tour.ts'

export const row: Row = {
  title: 'every route, large against small',
  needs: ['postgres'],
  async *run(stage) {
    for (const [database, start] of Object.entries({ Postgres: startSite, embedded: startEmbeddedSite })) {
      const { origin } = await stage.own(startSink())
      async function tourOf(size: Size): Promise<() => Promise<Timings>> {
        const site = await start(stage, { NODBELL_PUSH_HOSTS: origin })
        const account = await fill(site, size)
        await addStatuses(site, account, size)
        return () => tour(site, account, size, origin)
      }
      const timings = await interleave(
        { rounds: 9, warmUp: 2 },
        { small: await tourOf(sizes.small), large: await tourOf(sizes.large) },
      )
      yield* growth(
        timings,
        /whole body|first statuses|waitForWelcome|readRoster|compareRosters|readMembers/,
        `${database}: `,
      )
      await stage.stop()
    }
  },
}
